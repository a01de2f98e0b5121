"""Environments for reinforcement learning, in the encoding of `raurau.sim`.

The names here are public. The modules of this package are internal.
"""

try:
    from raurau.rl.seat import gym_env
    from raurau.rl.table import env
except ModuleNotFoundError as error:
    raise ImportError(
        f"raurau.rl needs PettingZoo and Gymnasium ({error}). The extra `rl` installs them, "
        "and so does: pip install pettingzoo gymnasium"
    ) from error

__all__ = ["env", "gym_env"]
