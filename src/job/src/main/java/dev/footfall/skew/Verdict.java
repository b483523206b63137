package dev.footfall.skew;

/** What a served value turned out to be. */
sealed interface Verdict {
  Verdict SAME = new Same();
  Verdict WRONG = new Wrong();

  /** It is the value at the request's time. */
  record Same() implements Verdict {}

  /**
   * It is the value of another moment.
   *
   * @param millis for how long the job could have known better. It is 0 if the difference comes
   *     from events that arrived after the request.
   */
  record Stale(long millis) implements Verdict {}

  /** The job cannot have computed it. */
  record Wrong() implements Verdict {}

  /** It cannot be judged. */
  record Unjudged(Doubt doubt) implements Verdict {}
}
