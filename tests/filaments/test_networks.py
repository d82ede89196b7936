import pytest
import torch

from skysea.filaments.vnet import SpatialAttention, VNet
from skysea.vision.compact import CompactNet
from skysea.vision.inference import fold_batch_norms
from skysea.vision.unet import ResNetUNet, UNet

NETWORKS = {
    "plain": lambda: VNet(4, 6),
    "inception": lambda: VNet(4, 6, inception=True),
    "attention": lambda: VNet(4, 6, attention=True),
    "supervision": lambda: VNet(4, 6, deep_supervision=True),
    "unet": lambda: UNet(4, 5, 0.5),
    "resnet_unet": lambda: ResNetUNet(4, 5),
    "compact": lambda: CompactNet([8, 8, 8]),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_every_parameter_learns_and_folding_changes_nothing(name):
    torch.manual_seed(0)
    network, batch = NETWORKS[name](), torch.randn(2, 1, 64, 96)
    logits = network(batch)
    assert logits.shape == batch.shape
    logits.square().mean().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())
    before = network.eval()(batch)
    fold_batch_norms(network)
    torch.testing.assert_close(network(batch), before, atol=1e-4, rtol=1e-4)


def test_each_switch_adds_only_its_own_part():
    def size(name):
        return sum(parameter.numel() for parameter in NETWORKS[name]().parameters())

    assert size("attention") - size("plain") == 2 * 3
    assert size("supervision") - size("plain") == (8 + 16 + 32) + 3
    assert size("inception") > size("plain")


def test_attention_weighs_positions_by_their_mean_and_maximum():
    attention = SpatialAttention()
    attention.mix.load_state_dict({"weight": torch.tensor([1.0, -2.0]).view(1, 2, 1, 1), "bias": torch.zeros(1)})
    features = torch.tensor([1.0, 3.0]).view(1, 2, 1, 1)
    torch.testing.assert_close(attention(features), features * torch.tensor(2.0 - 6.0).sigmoid())
