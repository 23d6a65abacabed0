"""Invented Chinese, Japanese, Korean and Vietnamese names in Latin letters. Many parts are English words too."""

import random
from typing import NamedTuple


class Tradition(NamedTuple):
    family: list[str]
    syllables: list[str]
    joints: list[str]  # between the two syllables of a given name
    single: float  # the chance that a given name has one syllable


_PINYIN = Tradition(
    (
        "Wang Li Zhang Liu Chen Yang Huang Zhao Wu Zhou Xu Sun Ma Zhu Hu Guo He Gao Lin Luo "
        * 3
        + "Zheng Liang Xie Song Tang Han Feng Deng Cao Peng Zeng Xiao Tian Dong Yuan Pan Yu Jiang Cai Jia Ding Wei Xue "
        "Ye Yan Du Dai Xia Zhong Fan Fang Shi Yao Tan Liao Zou Xiong Jin Lu Hao Kong Bai Cui Kang Mao Qiu Qin Gu Hou "
        "Shao Meng Long Wan Duan Lei Qian Yin Yi Chang Qiao Lai Gong Wen An Su Cheng Shen Ren Fu Mo Niu You Ou Ouyang"
    ).split(),
    (
        "an bin bo chang chao chen cheng chun da dan dong fan fang fei fen feng gang guang gui guo hai han hao he heng "
        "hong hua huan hui jia jian jiang jiao jie jin jing juan jun kai kang ke kun lan lei li lian liang lin ling "
        "long lu man mei meng miao min ming na nan ning pei peng ping qi qian qiang qin qing qiu quan ran rong ru rui "
        "shan sheng shi shu shuang si song tao tian ting tong wan wei wen xi xia xian xiang xiao xin xing xiu xu xuan "
        "xue ya yan yang yao ye yi ying yong you yu yuan yue yun ze zhe zhen zheng zhi zhong zi"
    ).split(),
    ["", "", "", "", " ", "-"],
    0.45,
)
_CANTONESE_AND_TAIWANESE = Tradition(
    (
        "Chan Wong Cheung Lau Lam Leung Ng Ho Chow Tsang Yip Kwok Tam Fung Lo So Tse Mak Yeung Chiu Tan Lim Goh Ong "
        "Teo Koh Chua Toh Low Hsu Tsai Hsieh Kuo Chou Chiang Tseng Chu Pang Poon Law"
    ).split(),
    (
        "ka wai man kit chi ho yee siu wing kwok ming hoi lok tsz ying fai keung mei ling chun chih hsin chia yu "
        "hsuan wen ting hung boon hock seng kok hui"
    ).split(),
    [" ", " ", "-"],
    0.05,
)
_KOREAN = Tradition(
    (
        "Kim Lee Park Choi Jung Kang Cho Yoon Jang Lim Han Oh Seo Shin Kwon Hwang Ahn Song Ryu Hong Moon Bae Baek "
        "Noh Yoo Ko Nam Son Jeong Jeon Ha Heo"
    ).split(),
    (
        "min seo ji soo su hyun hyeon jun joon ha ye yu do si eun seung jae tae da so chae joo young yeong sung jin "
        "hye mi sang dong kyung hee ah yoon yeon woo ho won bin hoon hyuk na"
    ).split(),
    ["", "", "", "-", "-", " "],
    0.02,
)
_JAPANESE = Tradition(
    (
        "Sato Suzuki Takahashi Tanaka Ito Watanabe Yamamoto Nakamura Kobayashi Kato Yoshida Yamada Sasaki Inoue Kimura "
        "Hayashi Shimizu Mori Abe Ikeda Ishii Ono Goto Endo Aoki Ota Ueda Hara Wada Kudo Imai Ando Sano Noda Kondo"
    ).split(),
    "a aki haru hiro ka kazu ken ki ko masa mi na nao ri ryo sa shi sho ta taka to tomo ya yoshi yu yuki".split(),
    [""],
    0.0,
)
_VIETNAMESE = Tradition(
    "Nguyen Tran Le Pham Hoang Huynh Phan Vu Vo Dang Bui Do Ho Ngo Duong Ly".split(),
    "an anh bao chi duc dung ha hai hanh hoa hung huong khanh lan linh long mai minh my nam thi thu trang van".split(),
    [" "],
    0.5,
)


def romanised() -> tuple[str, str]:
    """A given name and a family name."""
    traditions = [_PINYIN, _CANTONESE_AND_TAIWANESE, _KOREAN, _JAPANESE, _VIETNAMESE]
    (tradition,) = random.choices(traditions, [45, 10, 25, 10, 10])
    first, second = random.choices(tradition.syllables, k=2)
    joint = random.choice(tradition.joints)
    if joint == " " or (joint and random.random() < 0.5):
        second = second.title()
    given = first.title() if random.random() < tradition.single else first.title() + joint + second
    return given, random.choice(tradition.family)
