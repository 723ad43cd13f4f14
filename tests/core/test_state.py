from collections import defaultdict, deque

import pytest
import torch

import rlrun
from rlrun.storage.serialization import decode_message, encode_message
from rlrun.training.callback_list import CallbackList

pytestmark = pytest.mark.unit


class History(rlrun.Callback):
    saved = ("scores", "groups")

    def __init__(self):
        self.scores = torch.zeros(0)
        self.groups = {"counts": defaultdict(int), "recent": deque(maxlen=2)}


def test_nested_containers_and_growing_tensors_survive_a_resume_without_their_callback():
    original, restored = History(), History()
    original.scores = torch.ones(3)
    original.groups["counts"]["a"] += 2
    original.groups["recent"].extend([1, 2])
    state = CallbackList([original]).state_dict()
    for callbacks in CallbackList([]), CallbackList([restored]):
        callbacks.load_state_dict(decode_message(bytes(encode_message({"x": state})))["x"])
        state = callbacks.state_dict()
    restored.groups["counts"]["b"] += 1
    restored.groups["recent"].append(3)
    assert restored.scores.tolist() == [1, 1, 1]
    assert restored.groups == {"counts": {"a": 2, "b": 1}, "recent": deque([2, 3])}
