"""Supervised learning: a transformer is taught which moves are right in each position."""

import logging
import os
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tictac.games.ttt.transformer import mlp_network, transformer_network
from tictac.games.ttt.tree import TTT, evenly, tree
from tictac.learners.ttt.grading import Grader
from tictac.learners.ttt.labels import built_in_labels, read_labels
from tictac.learners.ttt.settings import Transformer
from tictac.networks.interface import logits_of, output_of, penalties
from tictac.runs.checkpoint import Arrays, pack, unpack
from tictac.runs.schedule import warm_cosine
from tictac.runs.session import Session
from tictac.support.errors import DataError, ModelError

_STEPS_PER_TURN = 20
_LEAST_ODDS = 0.5  # every position's error is raised by this share of the mean, so none is ignored
_log = logging.getLogger(__name__)


def train(settings: Transformer, session: Session) -> None:
    """Minimises the cross-entropy between the network's moves and the labels."""
    labels, held_out = _examples(settings, session)
    taught = labels.any(axis=1) & ~held_out
    planes, targets = tree().planes[taught], evenly(labels[taught]).astype(np.float32)

    network = session.adopt(session.user_network or _new_network(settings, session.rng))
    if not (output := output_of(network, TTT, settings.output)).is_policy:
        raise ModelError(
            "transformer trains a network that returns logits or probabilities, [batch, 9], "
            f"not {output}."
        )
    grade = Grader(network)
    clipping = {"global_clipnorm": 1.0} if settings.anneal else {}
    optimizer = session.optimizer.choose(
        lambda: keras.optimizers.AdamW(settings.lr, weight_decay=1e-4, beta_2=0.99, **clipping)
    )
    optimizer.build(network.trainable_weights)
    dropout_seeds = [each for each in network.variables if "seed_generator" in each.path]
    extras = [*optimizer.variables, *dropout_seeds]
    if session.saved:
        unpack("optimizer", extras, session.saved)

    @tf.function(autograph=False)
    def step(planes: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            logits = logits_of(network(planes, training=True), output)
            losses = tf.nn.softmax_cross_entropy_with_logits(targets, logits)
            loss = tf.reduce_mean(losses) + penalties(network)
        optimizer.apply(tape.gradient(loss, network.trainable_weights))
        return losses, loss - tf.reduce_mean(losses)

    # How far the network was from each position's labels when it last met it (KL divergence).
    errors = session.saved.get("errors", np.ones(len(taught)))
    indices, entropies = np.flatnonzero(taught), -tf.math.xlogy(targets, targets).numpy().sum(1)

    def learn() -> float:
        """One step. Returns the loss that an even sample would have had."""
        if settings.prioritized:
            own = errors[taught].clip(1e-9)
            odds = own + _LEAST_ODDS * own.mean()
            rows = session.rng.choice(len(planes), settings.batch, p=odds / odds.sum())
        else:
            odds = np.ones(len(planes))
            rows = session.rng.integers(len(planes), size=settings.batch)
        losses, penalty = map(np.asarray, step(planes[rows], targets[rows]))
        errors[indices[rows]] = losses - entropies[rows]
        return float(np.average(losses, weights=1 / odds[rows]) + penalty)

    def state() -> Arrays:
        own = {"labels": labels, "held_out": held_out, "errors": errors}
        return pack("optimizer", extras) | own

    def measure() -> dict[str, Any]:
        obeys = (~grade.choices() | (labels > 0)).all(axis=1)
        accuracy = {"accuracy": float(obeys[taught].mean())}
        if held_out.any():
            accuracy["holdout_accuracy"] = float(obeys[held_out].mean())
        return grade() | accuracy

    for progress in session.loop(state, measure):
        session.optimizer.schedule(settings.lr * (warm_cosine(progress) if settings.anneal else 1))
        for _ in range(session.left("step", _STEPS_PER_TURN)):
            session.count(steps=1, loss=learn())
    session.export(network, measure(), labels="data" if settings.data else settings.labels)


def _new_network(settings: Transformer, rng: np.random.Generator) -> keras.Model:
    size = settings.width, settings.depth
    if settings.net == "mlp":
        return mlp_network(*size, rng)
    return transformer_network(
        *size, dropout=settings.dropout, deviation=settings.embedding_deviation, seed=rng
    )


def _examples(settings: Transformer, session: Session) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and which positions are held out. Symmetric positions are held out together."""
    labels = _labels(settings, session.saved)
    labelled = labels.any(axis=1)
    if session.saved:
        chosen = tree().classes[session.saved["held_out"]]
    else:
        classes = session.rng.permutation(np.unique(tree().classes[labelled]))
        chosen = classes[: min(round(settings.holdout * len(classes)), len(classes) - 1)]
    held_out = labelled & np.isin(tree().classes, chosen)
    if (held_out == labelled).all():
        raise DataError(f"this run holds out every position of {settings.data}. Start a new run.")
    return labels, held_out


def _labels(settings: Transformer, saved: Arrays) -> np.ndarray:
    """The labels to teach. A run that goes on reads its file again, unless that is gone."""
    if not settings.data:
        return built_in_labels(settings.labels)
    if saved and settings.data != "-" and not os.path.exists(settings.data):
        _log.warning("%s is gone, so the rows in the checkpoint are taught.", settings.data)
        return saved["labels"]
    return read_labels(settings.data)
