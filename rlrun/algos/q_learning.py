"""What DQN and its descendants share: epsilon-greedy acting, and a target network."""

from abc import abstractmethod

import torch
from torch import Tensor

from rlrun.algos.context import RunContext
from rlrun.algos.exploration import EpsilonGreedyPolicy
from rlrun.algos.off_policy import OffPolicyAgent
from rlrun.algos.q_model import ActionValueModel, mask_q_values
from rlrun.algos.settings import QSettings
from rlrun.buffers.replay import Batch
from rlrun.nets.layers import list_noisy_layers, resample_noise
from rlrun.nets.updater import Loss


def of_action(outputs: Tensor, action: Tensor) -> Tensor:
    """Each sample's output for its action: `[B, actions, ...]` to `[B, ...]`."""
    index = action.view(-1, *[1] * (outputs.dim() - 1)).expand(-1, 1, *outputs.shape[2:])
    return outputs.gather(1, index).squeeze(1)


class QAgent[S: QSettings, M: ActionValueModel](OffPolicyAgent[S, M]):
    supports_recurrence = True

    def __init__(self, settings: S, model: M, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.online = model.net
        self.target = self.add_target_network(self.online)
        self.train_step = self.add_train_step(self.online, self.loss)
        self._noisy_layers = list_noisy_layers(self.online) + list_noisy_layers(self.target)

    @abstractmethod
    def loss(self, batch: Batch) -> Loss: ...

    def create_policy(self) -> EpsilonGreedyPolicy:
        return EpsilonGreedyPolicy(self.model, self.context)

    def update(self, batch: Batch) -> Loss:
        resample_noise(self._noisy_layers)
        return self.train_step(batch)

    def taken(self, batch: Batch) -> Tensor:
        """The online network's output for the action that was taken."""
        return of_action(self.online(self.model.encoder(batch.obs)), batch.action)

    @torch.no_grad()
    def following(self, batch: Batch) -> Tensor:
        """The target network's output for the best valid next action; see `algo.double`."""
        inputs = self.model.encoder(batch.next_obs)
        outputs = self.target(inputs)
        selector_outputs = self.online(inputs) if self.settings.double else outputs
        q_values = mask_q_values(self.model.compute_q_values(selector_outputs), inputs)
        return of_action(outputs, q_values.argmax(1))
