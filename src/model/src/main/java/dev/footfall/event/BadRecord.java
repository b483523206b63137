package dev.footfall.event;

/** Carries a rejection out of the readers. It has no stack trace, so bad input stays cheap. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Reason reason;
  private final String detail;

  public BadRecord(Reason reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
    this.detail = detail;
  }

  public static BadRecord wrongType(String value, String complaint) {
    return new BadRecord(Reason.WRONG_TYPE, Excerpt.quoted(value) + " " + complaint);
  }

  public BadRecord in(String column) {
    return new BadRecord(reason, column + ": " + detail);
  }

  public Rejection rejection() {
    return new Rejection(reason, detail);
  }
}
