package dev.footfall.skew;

import java.util.Locale;

/** Why a value or a request was not judged. */
public enum Doubt {
  TOO_RECENT("the job has not yet confirmed the events up to their time"),
  OTHER_DEFINITION("an upgrade has changed the definition or the model since"),
  FILLING("the feature was being filled"),
  INCOMPLETE("the feature was incomplete"),
  EXPIRED("the history that they need has expired"),
  ERASED("an erasure has removed data that they may have used"),
  APPROXIMATE("the feature is approximate"),
  IN_FLIGHT("too many events were in flight to try every order"),
  TOO_MANY_EVENTS("finding their events takes more than --max-scan, or too much memory"),
  NOT_LOGGED("the log lacks an input that they need");

  private final String text;

  Doubt(String text) {
    this.text = text;
  }

  /** Returns the reason as a clause. */
  public String text() {
    return text;
  }

  /** Returns the name in JSON output. */
  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
