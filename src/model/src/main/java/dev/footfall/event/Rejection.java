package dev.footfall.event;

/**
 * Says why a record is not accepted.
 *
 * @param detail one printable line, short enough for a Kafka header
 */
public record Rejection(Reason reason, String detail) implements Decoded {
  private static final int LONGEST_DETAIL = 600;
  private static final String SEPARATOR = ": ";

  public Rejection {
    detail = Excerpt.of(detail, LONGEST_DETAIL);
  }

  /** Parses a {@link RawRecord#fault}. A fault that names no reason counts as malformed. */
  public static Rejection ofFault(String fault) {
    for (Reason reason : Reason.values()) {
      String prefix = reason.code() + SEPARATOR;
      if (fault.startsWith(prefix)) {
        return new Rejection(reason, fault.substring(prefix.length()));
      }
    }
    return new Rejection(Reason.MALFORMED, fault);
  }

  String asFault() {
    return reason.code() + SEPARATOR + detail;
  }
}
