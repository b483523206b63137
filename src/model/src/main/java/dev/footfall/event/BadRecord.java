package dev.footfall.event;

/** Thrown by parsers to reject a record. It has no stack trace, so that bad input stays cheap. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Reason reason;
  private final String detail;

  public BadRecord(Reason reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
    this.detail = detail;
  }

  public static BadRecord wrongType(String value, String problem) {
    return new BadRecord(Reason.WRONG_TYPE, Excerpt.quoted(value) + " " + problem);
  }

  public BadRecord in(String column) {
    return new BadRecord(reason, column + ": " + detail);
  }

  public Rejection rejection() {
    return new Rejection(reason, detail);
  }
}
