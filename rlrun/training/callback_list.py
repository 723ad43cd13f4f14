"""A run's callbacks, in calling order."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rlrun.core.errors import InputError
from rlrun.core.state import State
from rlrun.training.callback import Callback

log = logging.getLogger(__name__)


class CallbackList:
    """`optional` are instances passed from Python, which a resume may add or leave out."""

    def __init__(self, callbacks: Sequence[Callback], optional: Sequence[Callback] = ()) -> None:
        counts = Counter[str]()
        self._callbacks: dict[str, Callback] = {}
        for callback in callbacks:
            counts[name := type(callback).__name__] += 1
            self._callbacks[name if counts[name] == 1 else f"{name}_{counts[name]}"] = callback
        self._optional_ids = {id(callback) for callback in optional}
        self._absent_states: State = {}  # kept for a later resume that passes those callbacks
        self.step_hooks = [x.on_step for x in callbacks if type(x).on_step is not Callback.on_step]

    def call_hook(self, name: str, *args: Any) -> None:
        for callback in self._callbacks.values():
            getattr(callback, name)(*args)

    def call_hook_despite_errors(self, name: str, *args: Any) -> None:
        """The first error is raised after the last callback, so it cannot prevent a checkpoint."""
        errors = []
        for callback in self._callbacks.values():
            try:
                getattr(callback, name)(*args)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def state_dict(self) -> State:
        states = {name: callback.state_dict() for name, callback in self._callbacks.items()}
        return self._absent_states | states

    def load_state_dict(self, state: State) -> None:
        for name, callback in self._callbacks.items():
            if name in state:
                callback.load_state_dict(state[name])
            elif callback.state_dict() and id(callback) not in self._optional_ids:
                raise InputError(f"The checkpoint lacks the state of the callback {name}.")
        for name in state.keys() - self._callbacks.keys():
            if state[name]:
                self._absent_states[name] = state[name]
                log.warning("Resuming without the callback %s. Pass it in `callbacks=`.", name)
