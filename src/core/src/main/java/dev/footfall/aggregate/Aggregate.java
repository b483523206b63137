package dev.footfall.aggregate;

/**
 * The two ways in which a window can be kept. Instances hold scratch space for one thread. A result
 * that does not fit its type or its size limit throws ArithmeticException.
 */
public sealed interface Aggregate permits Fold, Tally {}
