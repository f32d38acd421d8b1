"""The words that riggers use, in the languages and abbreviations that turn up in bone names."""

from enum import Enum, auto
from typing import Final


class Part(Enum):
    HIPS = auto()
    SPINE = auto()
    NECK = auto()
    HEAD = auto()
    CLAVICLE = auto()
    UPPER_ARM = auto()
    FOREARM = auto()
    HAND = auto()
    THIGH = auto()
    SHIN = auto()
    FOOT = auto()
    TOES = auto()
    METACARPAL = auto()
    FINGER = auto()
    THUMB = auto()
    INDEX = auto()
    MIDDLE = auto()
    RING = auto()
    PINKY = auto()


# Words are in lower case and without accents. One that stands in several rows may mean any of
# them: "shoulder" is a clavicle or an upper arm, and "leg" a thigh or a shin.
_SHOULDER: Final = "shoulder shldr schulter epaule hombro spalla ombro plecho плечо 肩 어깨"
_LEG: Final = "leg bein jambe pierna gamba perna noga нога 腿 脚 足 다리"
PART_WORDS: Final = {
    Part.HIPS: "hips hip pelvis cog huefte hufte becken bassin hanches cadera caderas bacino "
    "quadril taz таз 腰 下半身 骨盆 臀 골반",
    Part.SPINE: "spine chest torso abdomen waist back ribs ribcage thorax wirbelsaule brust rucken "
    "colonne torse poitrine columna pecho espina torace coluna peito spina спина позвоночник "
    "грудь 上半身 胸 脊椎 脊柱 척추 가슴",
    Part.NECK: "neck hals nacken cou cuello collo pescoco sheya шея 首 脖子 颈 목",
    Part.HEAD: "head skull kopf tete cabeza testa cabeca golova голова 頭 头 머리",
    Part.CLAVICLE: f"{_SHOULDER} clavicle clav collar collarbone scapula schlusselbein clavicule "
    "clavicula clavicola ключица 鎖骨 锁骨 쇄골",
    Part.UPPER_ARM: f"{_SHOULDER} upperarm uparm armupper arm humerus bicep biceps oberarm bras "
    "brazo braccio braco ruka рука 腕 上腕 上臂 大臂 手臂 팔",
    Part.FOREARM: "forearm lowerarm lowarm loarm armlower elbow radius unterarm ellbogen avantbras "
    "coude antebrazo codo avambraccio gomito antebraco cotovelo предплечье локоть "
    "ひじ 肘 前腕 前臂 小臂 팔꿈치",
    Part.HAND: "hand wrist fist handgelenk main poignet mano muneca polso mao pulso кисть запястье "
    "手首 手腕 手 손 손목",
    Part.THIGH: f"{_LEG} thigh upleg upperleg legupper hip femur oberschenkel cuisse muslo coscia "
    "coxa bedro бедро 太もも 大腿 허벅지",
    Part.SHIN: f"{_LEG} shin calf knee lowerleg lowleg loleg leglower tibia crus unterschenkel "
    "knie mollet genou rodilla pantorrilla espinilla ginocchio polpaccio joelho canela голень "
    "колено ひざ 膝 すね 小腿 무릎 종아리",
    Part.FOOT: "foot feet ankle fuss knochel pied cheville pie tobillo piede caviglia pe tornozelo "
    "stopa стопа ступня 足首 脚踝 脚 발 발목",
    Part.TOES: "toe toes toebase ball zehe zehen orteil orteils punta носок "
    "つま先 足先 脚趾 발가락",
    Part.METACARPAL: "metacarpal carpal palm inhand",
    Part.FINGER: "finger fingers digit doigt dedo dito палец 指 손가락",
    Part.THUMB: "thumb daumen pouce pulgar pollice polegar 親指 拇指 엄지",
    Part.INDEX: "index pointer zeigefinger indice indicador 人指 人差指 食指 검지",
    Part.MIDDLE: "middle mid mittelfinger majeur medio 中指 중지",
    Part.RING: "ring ringfinger annulaire anular anulare anelar 薬指 无名指 약지",
    Part.PINKY: "pinky pinkie little auriculaire menique mignolo mindinho 小指 소지",
}
LEFT_WORDS: Final = "l left lft lf links gauche izq izquierda izquierdo sx esq л лев 左 왼쪽"
RIGHT_WORDS: Final = (
    "r right rgt rt rechts droit droite der derecha derecho dx dir п прав 右 오른쪽"
)
TIP_WORDS: Final = "end nub leaf tip top site endsite 先"
# Bones that serve a limb without being one of its joints.
HELPER_WORDS: Final = (
    "twist roll ik pole target ctrl control controller con mch org vis tweak helper share "
    "sharebone adj aim sec corrective bulge socket slot handslot attach attachment dummy ref "
    "orient effector metatarsal metatarsals heel buttock 捩 補助 ダミー"
)
# Things that a character has besides its body.
EXTRA_WORDS: Final = (
    "tail wing wings hair ponytail pigtail twintail braid skirt dress coat cape cloak cloth sleeve "
    "ribbon scarf belt breast bust ear eye eyes jaw tongue horn antenna tentacle hat helmet weapon "
    "lid eyelid brow eyebrow lip lips nose cheek chin forehead temple teeth mouth beard "
    "sword shield gun prop armor pad fin feather schwanz flugel haar queue aile cheveux cola ala "
    "pelo falda хвост крыло 尻尾 しっぽ 尾 羽 翼 髪 发 スカート 裙 袖 目 耳"
)
