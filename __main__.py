"""python -m livebody"""

from .cli.main import run

run()
