"""PQN (Gallici et al., 2024): Q(lambda) on many envs, with no replay and no target network."""

from torch import Tensor, nn

from rlrun.algos.context import RunContext
from rlrun.algos.exploration import EpsilonGreedyPolicy
from rlrun.algos.on_policy import OnPolicyAgent
from rlrun.algos.q_learning import of_action
from rlrun.algos.q_model import ActionValueModel, mask_q_values
from rlrun.algos.reward_scaling import RewardScaler, get_host_rewards
from rlrun.algos.settings import OnPolicySettings, RewardUnitSettings
from rlrun.core.settings import Positive
from rlrun.core.transition import Transition
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss


class PQNSettings(OnPolicySettings, RewardUnitSettings):
    reward_scale: Positive


class PQNModel(ActionValueModel):
    def __init__(self, settings: PQNSettings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        torso, features = builder.build_torso()
        # Values are rarely linear in a recurrent state, which is also bounded.
        hidden = [] if builder.settings.recurrent == "none" else [features]
        head = builder.build_head(features, self.spaces.actions.counts[0], hidden)
        self.net = nn.Sequential(torso, head)
        self.reward_scale = settings.reward_scale

    def compute_q_values(self, outputs: Tensor) -> Tensor:
        return outputs / self.reward_scale


class PQN(OnPolicyAgent[PQNSettings, PQNModel]):
    settings_class = PQNSettings
    model_class = PQNModel
    saved = ("reward_scaler",)

    def __init__(self, settings: PQNSettings, model: PQNModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.reward_scaler = RewardScaler(model.reward_unit, settings.gamma, context.executor)

    def add_transition(self, transition: Transition) -> None:
        rewards = get_host_rewards(transition, self.compute_reward)
        self.reward_scaler.observe_rewards(rewards, transition.result.terminal)
        super().add_transition(transition)

    def end_updates(self, last_loss: Loss) -> None:
        super().end_updates(self.reward_scaler.unscale_metrics(last_loss))

    def create_policy(self) -> EpsilonGreedyPolicy:
        return EpsilonGreedyPolicy(self.model, self.context)

    def compute_targets(self) -> tuple[Tensor, ...]:
        def compute_max_q(inputs: Inputs) -> Tensor:
            return mask_q_values(self.model.net(inputs), inputs).amax(1)

        values = self.apply_in_chunks(self.rollout.obs, compute_max_q)
        self.reward_scaler.update_unit()
        reward = self.settings.reward_scale / self.model.reward_unit.value * self.rollout.reward
        returns = self.compute_returns(reward, values, compute_max_q)
        return self.context.device.to_tensor(self.rollout.action).flatten(), returns

    def loss(self, obs: tuple[Tensor, ...], targets: tuple[Tensor, ...]) -> Loss:
        action, returns = targets
        q = of_action(self.model.net(self.model.encoder(obs)), action)
        return Loss(
            0.5 * (q - returns).square().mean(), {"q": self.model.compute_q_values(q.detach())}
        )
