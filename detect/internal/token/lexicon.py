"""Write lexicon.bin: a vector for each common word of many languages, from a multilingual sentence model.

It needs numpy, torch and transformers, and takes a few minutes. The detector must then be trained again.
"""

import json
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 128
# The most words from the model's own vocabulary, by script.
QUOTA = {"LATIN": 42000, "CYRILLIC": 13000, "CJK": 17000, "ARABIC": 7000, "DEVANAGARI": 4000, "HANGUL": 4700, "THAI": 3000}
QUOTA |= {"HEBREW": 2000, "GREEK": 2000, "BENGALI": 1200, "HIRAGANA": 1800, "KATAKANA": 700}
UNSPACED = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "HANGUL"}


def key(word: str) -> int:
    """Do what appendRune does in chars.go, and lookUp in lexicon.go."""
    letters, accents = [], defaultdict(int)
    for c in "".join(c if "\uac00" <= c <= "\ud7a3" else unicodedata.normalize("NFKD", c) for c in word):
        if c.isalpha() or "\u0900" <= c < "\u0f00" or c in "\u3099\u309a":
            letters.append(ord(c.lower()))
        elif "\u0300" <= c < "\u0370":
            accents[len(letters) - 1] += (ord(c) - 0x300) * 7 + 1
    h = 2166136261
    for number in letters + [i << 8 | accent % 256 for i, accent in accents.items() if len(letters) <= 5]:
        h = (h ^ number) * 16777619 % 2**32
    return h * 0x9E3779B1 % 2**32 & ~1


def script(word: str) -> str:
    is_word = word and all(unicodedata.category(c)[0] in "LM" for c in word)
    return unicodedata.name(word[0], "?").split()[0] if is_word else ""


def vocabulary() -> tuple[dict[int, str], int]:
    """Return the words by key, and how many at the start are English."""
    words: dict[int, str] = {}
    for word in Path(hf_hub_download("google-bert/bert-base-uncased", "vocab.txt")).read_text().split():
        if word.isascii() and word.isalpha():
            words.setdefault(key(word), word)
    english, left = len(words), dict(QUOTA)
    for piece, _ in sorted(json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text())["model"]["vocab"], key=lambda p: -p[1]):
        word = piece.lstrip("▁").lower()
        if left.get(script(word)) and (piece[0] == "▁" or script(word) in UNSPACED) and key(word) not in words:
            words[key(word)] = word
            left[script(word)] -= 1
    for word in Path(hf_hub_download("google-bert/bert-base-multilingual-cased", "vocab.txt")).read_text().split():
        if word.islower() and script(word) in ("LATIN", "CYRILLIC"):
            words.setdefault(key(word), word)
    return words, english


def embed(words: list[str]) -> np.ndarray:
    model, ids = AutoModel.from_pretrained(MODEL).eval(), AutoTokenizer.from_pretrained(MODEL)(words)["input_ids"]
    by_length, vectors = defaultdict(list), np.zeros((len(words), model.config.hidden_size), np.float32)
    for i, pieces in enumerate(ids):
        by_length[len(pieces)].append(i)
    with torch.inference_mode():
        for rows in by_length.values():
            for batch in np.array_split(rows, len(rows) // 512 + 1):
                vectors[batch] = model(torch.tensor([ids[i] for i in batch])).last_hidden_state.mean(1).numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def shrink(vectors: np.ndarray) -> np.ndarray:
    """Keep the main directions, and turn them at random so that all numbers suit the same 16 levels."""
    variance, axes = np.linalg.eigh(np.cov(np.concatenate([vectors[:12000], vectors[::12]]).T))
    small = (vectors - vectors.mean(0)) @ axes[:, -WIDTH:] / variance[-WIDTH:] ** 0.25
    small = small @ np.linalg.qr(np.random.default_rng(0).normal(size=(WIDTH, WIDTH)))[0]
    small *= WIDTH**0.5 / 2 / np.linalg.norm(small, axis=1, keepdims=True)
    return np.clip(np.round(small * 5.5 + 7.5), 0, 15).astype(np.uint8)


if __name__ == "__main__":
    known, english = vocabulary()
    keys = np.array([k | (i < english) for i, k in enumerate(known)], "<u4")
    levels = shrink(embed(list(known.values())))[keys.argsort()]
    Path(__file__).with_name("lexicon.bin").write_bytes(np.sort(keys).tobytes() + (levels[:, ::2] | levels[:, 1::2] << 4).tobytes())
