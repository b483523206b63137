package dev.footfall.aggregate;

/** The kinds of constant that follow an aggregate's per-event arguments. */
public enum Parameter {
  /** A whole number of elements, held as a Long. */
  SIZE,
  /** A text such as {@code '30m'}, held as a Long of milliseconds. */
  LENGTH,
  /** A length that divides a day. */
  STEP,
  /** A number from 0 to 1, held as a Double. */
  FRACTION
}
