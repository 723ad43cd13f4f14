"""Deriving `train.budget_history`, with which `repeat` reproduces a run whose budget changed."""

from rlrun.core.errors import InputError
from rlrun.core.settings import BudgetPeriod, Config, TrainSettings

type Budget = tuple[int | None, int | None]  # steps and episodes


def get_budget(settings: TrainSettings | BudgetPeriod) -> Budget:
    return settings.steps, settings.episodes


def replace_history(config: Config, history: list[BudgetPeriod]) -> Config:
    train = config.train.model_copy(update={"budget_history": history})
    return config.model_copy(update={"train": train})


def record_budget_change(old: Config, new: Config, step: int) -> Config:
    """Return `new` with the budgets that applied under `old` up to `step` as its history."""
    history = [period for period in old.train.budget_history if period.until_step <= step]
    if step > max((period.until_step for period in history), default=0):
        ending = next((x for x in old.train.budget_history if x.until_step > step), old.train)
        history.append(BudgetPeriod(steps=ending.steps, episodes=ending.episodes, until_step=step))
    if history and get_budget(history[-1]) == get_budget(new.train):
        history.pop()  # no step was made under another budget
    return replace_history(new, history)


def fit_history_to_repeat(stored: Config, new: Config) -> Config:
    """An earlier budget keeps the history before it. Any other new budget has no history."""
    history, budget = stored.train.budget_history, get_budget(new.train)
    if budget == get_budget(stored.train):
        return new
    matches = [index for index, period in enumerate(history) if get_budget(period) == budget]
    return replace_history(new, history[: max(matches, default=0)])


def check_history(settings: TrainSettings) -> None:
    until_steps = [period.until_step for period in settings.budget_history]
    if until_steps != sorted(set(until_steps)):
        raise InputError("train.budget_history needs increasing values of until_step.")
    if until_steps and settings.steps and until_steps[-1] > settings.steps:
        raise InputError(
            f"train.budget_history lasts until step {until_steps[-1]:,}, beyond "
            f"train.steps={settings.steps}. Set it to [] in the config file."
        )
