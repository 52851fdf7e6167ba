"""Forward, backward and Viterbi in log space, for any kind of emission.

Throughout, log_emit has shape (n_frames, ..., n_states). The middle axes hold many sequences or many
models at once and broadcast against log_start (..., n_states) and log_trans (..., n_states, n_states).
A -inf in log_trans forbids a transition.
"""

import numpy as np

from enginear.arrays import Floats, Integers


def forward(log_start: Floats, log_trans: Floats, log_emit: Floats, *, combine: np.ufunc) -> Floats:
    """The score of reaching each state at each frame, shaped like log_emit.

    combine is np.logaddexp to sum over paths (forward) or np.maximum for the best (Viterbi).
    """
    first = log_start + log_emit[0]
    if len(log_emit) > 2 * log_emit.shape[-1] and _is_chain(log_trans) and np.isfinite(log_emit).all():
        return _forward_along_chain(first, log_trans, log_emit, combine)
    alpha = np.empty(log_emit.shape)
    alpha[0] = first
    for t in range(1, len(log_emit)):
        alpha[t] = combine.reduce(alpha[t - 1][..., :, None] + log_trans, axis=-2) + log_emit[t]
    return alpha


def _is_chain(log_trans: Floats) -> bool:
    """Whether every state can stay, and can otherwise only step to the next."""
    stay = np.eye(log_trans.shape[-1], dtype=bool)
    elsewhere = ~(stay | np.eye(len(stay), k=1, dtype=bool))
    return bool(np.isfinite(log_trans[..., stay]).all() and (log_trans[..., elsewhere] == -np.inf).all())


def _forward_along_chain(first: Floats, log_trans: Floats, log_emit: Floats, combine: np.ufunc) -> Floats:
    """A chain can be solved state by state, so Python loops over five states and not 160 frames.

    A path that enters a state at frame s and stays until t gains staying[t] - staying[s], so all the
    entries can be combined in one cumulative pass.
    """
    emit = np.ascontiguousarray(np.moveaxis(log_emit, -1, 0), np.float64)  # the states go first
    alpha = np.empty_like(emit)
    for state in range(len(emit)):
        stay = log_trans[..., state, state]
        staying = np.cumsum(emit[state] + stay, axis=0)
        entering = np.full(staying.shape, -np.inf)
        entering[0] = first[..., state] - staying[0]
        if state:
            entering[1:] = alpha[state - 1, :-1] - staying[:-1] + (log_trans[..., state - 1, state] - stay)
        np.add(staying, combine.accumulate(entering, axis=0), out=alpha[state])
    return np.moveaxis(alpha, 0, -1)


def log_score(log_start: Floats, log_trans: Floats, log_emit: Floats, *, combine: np.ufunc) -> Floats:
    """The log probability of each sequence, over all paths or the best one."""
    score: Floats = combine.reduce(forward(log_start, log_trans, log_emit, combine=combine)[-1], axis=-1)
    return score


def viterbi_path(log_start: Floats, log_trans: Floats, log_emit: Floats) -> Integers:
    """The likeliest state at each frame, shape (n_frames, ...)."""
    alpha = forward(log_start, log_trans, log_emit, combine=np.maximum)
    into = np.broadcast_to(log_trans, (*alpha.shape[1:], alpha.shape[-1]))
    path = np.empty(alpha.shape[:-1], dtype=np.intp)
    path[-1] = alpha[-1].argmax(axis=-1)
    for t in range(len(alpha) - 2, -1, -1):
        step = np.take_along_axis(into, np.asarray(path[t + 1])[..., None, None], axis=-1)[..., 0]
        path[t] = (alpha[t] + step).argmax(axis=-1)
    return path


def posteriors(log_start: Floats, log_trans: Floats, log_emit: Floats) -> tuple[Floats, Floats, Floats]:
    """Each sequence's log probability, its chance of each state at each frame, and its expected moves."""
    alpha = forward(log_start, log_trans, log_emit, combine=np.logaddexp)
    # The backward pass is a forward pass with time, and the states' order, reversed.
    reversed_trans = np.swapaxes(log_trans, -1, -2)[..., ::-1, ::-1]
    ahead = forward(np.zeros(1), reversed_trans, log_emit[::-1, ..., ::-1], combine=np.logaddexp)
    ahead = ahead[::-1, ..., ::-1]
    total = np.logaddexp.reduce(alpha[-1], axis=-1)
    occupancy = np.exp(alpha + ahead - log_emit - total[..., None])
    # Only the moves that are allowed are worked out, and in a chain those are few.
    moves = np.zeros((*total.shape, *log_trans.shape[-2:]))
    here, there = np.nonzero(np.isfinite(log_trans).reshape(-1, *moves.shape[-2:]).any(axis=0))
    paths = alpha[:-1, ..., here] + log_trans[..., here, there] + ahead[1:, ..., there]
    moves[..., here, there] = np.exp(paths - total[..., None]).sum(axis=0)
    return total, occupancy, moves
