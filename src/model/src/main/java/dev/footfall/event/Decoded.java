package dev.footfall.event;

/** The result of decoding a record: a row or a rejection. */
public sealed interface Decoded permits EventRow, Rejection {}
