//! Other tool vocabularies, translated to deskhand's commands.
