"""What mlp.py and lenet.py share: a network rebuilt in PyTorch, and interleaved timing.

PyTorch is no dependency of the course. Install it, with the course, in an environment of its own.
"""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from coursekit.arrays import Array
from coursekit.models import layers
from coursekit.models.lenet import Digits
from coursekit.models.network import Network

TOLERANCE = 1e-4


class Scaled(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x[:, None].float() / 255


def twin(network: Network) -> nn.Sequential:
    """The same layers in the same order, with the same weights."""
    plain = {
        Digits: Scaled,
        layers.Flatten: nn.Flatten,
        layers.ReLU: nn.ReLU,
        layers.Sigmoid: nn.Sigmoid,
        layers.MaxPool: lambda: nn.MaxPool2d(2),
    }
    model = nn.Sequential()
    for layer in network.layers:
        if isinstance(layer, layers.Convolution):
            filters, channels = layer.W.shape[:2]
            model.append(nn.Conv2d(channels, filters, layer.size, padding=layer.padding))
        elif isinstance(layer, layers.Dense):
            model.append(nn.Linear(*layer.W.T.shape))
        else:
            model.append(plain[type(layer)]())
    nn.utils.vector_to_parameters(torch.tensor(network.parameters), model.parameters())
    return model


def disagreement(network: Network, X: Array, labels: Array) -> float:
    """The largest relative difference from PyTorch in the scores, the loss or any gradient."""
    model = twin(network)
    scores = model(torch.tensor(X))
    loss = nn.functional.cross_entropy(scores, torch.tensor(labels))
    loss.backward()
    ours = [network.forward(X), network.backpropagate(X, labels)]
    ours += [array for layer in network.weighted for array in (layer.dW, layer.db)]
    theirs = [t.detach().numpy() for t in (scores, loss, *(p.grad for p in model.parameters()))]
    gaps = [np.abs(a - b).max() / np.abs(b).max() for a, b in zip(ours, theirs, strict=True)]
    return float(np.max(gaps))


def cross_check(name: str, network: Network, X: Array, labels: Array) -> None:
    """Stop unless the forward and backward passes match PyTorch's on the same weights."""
    gap = disagreement(network, X, labels)
    print(f"{name}: scores, loss and gradients differ from PyTorch's by {gap:.1e} (relative)")
    if not gap < TOLERANCE:
        raise SystemExit(f"That is more than float32's rounding explains ({TOLERANCE:.0e}).")


def torch_epoch(
    model: nn.Module, optimiser: torch.optim.Optimizer, X: Array, labels: Array, batch_size: int
) -> float:
    """One shuffled pass without a DataLoader, which would only slow it. Returns the mean loss."""
    inputs, targets, losses = torch.from_numpy(X), torch.from_numpy(labels), []
    for chosen in torch.randperm(len(X)).split(batch_size):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs.index_select(0, chosen)), targets[chosen])
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return float(np.mean(losses))


def race(
    runners: dict[str, Callable[[], object]], repeats: int, clock: Callable[[], float]
) -> dict[str, Array]:
    """Each runner's times. They take turns, after a warm-up, so that all meet the same load."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(1 + repeats):
        for name, run in runners.items():
            start = clock()
            run()
            times[name].append(clock() - start)
    return {name: np.array(seconds[1:]) for name, seconds in times.items()}


def clock_for(threads: int) -> Callable[[], float]:
    """One thread is timed by its CPU time, which other programs disturb least."""
    return time.process_time if threads == 1 else time.perf_counter


def ratio(numerator: Array, denominator: Array) -> str:
    low, median, high = np.percentile(numerator / denominator, [25, 50, 75])
    return f"{median:.2f}x (quartiles {low:.2f} to {high:.2f})"
