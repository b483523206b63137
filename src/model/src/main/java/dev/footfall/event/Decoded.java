package dev.footfall.event;

/** What became of a record. */
public sealed interface Decoded permits EventRow, Rejection {}
