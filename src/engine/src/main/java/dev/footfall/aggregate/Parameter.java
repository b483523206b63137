package dev.footfall.aggregate;

/** The kinds of constant that follow an aggregate's per-event arguments. */
public enum Parameter {
  /** A number of elements, held as a Long. */
  SIZE,
  /** A duration such as {@code '30m'}, held as a Long of milliseconds. */
  LENGTH,
  /** A duration that divides a day evenly. */
  STEP,
  /** A number from 0 to 1, held as a Double. */
  FRACTION
}
