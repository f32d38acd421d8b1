"""How pretend performers move."""
