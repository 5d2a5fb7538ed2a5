// Package feint tests an LLM agent that you own, and proves each break.
//
// Everything is built on one steppable [Episode]: a conversation between an
// attacker and a [Target], recorded as a [Trace] of events. A campaign takes
// its moves from a [Technique], a replay takes them from a journal, and both
// are scored by the same [Check].
//
// To run one attack from start to end, describe it as a [Trial] and call
// [Play]. To choose each move yourself, call [Start], then [Episode.Step] for
// each move and [Episode.Finish] for the [Outcome].
//
// An outcome keeps evidence, opinion and failure apart. It is [Proven] only
// when a check cites an event, [Suspected] when only a [Judge] says so, and
// [Held] only when everything needed was observed. Whatever is unknown is
// [Inconclusive], never safe.
//
// This package holds the vocabulary and the episode, and imports only the
// standard library. The parts live in the packages model, target, attack,
// check, judge, guard and journal; package campaign puts them together.
package feint
