package dev.footfall.store;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** An index row's key: one digit of the user's salt, event type, separator, yyyyMMdd, user. */
record IndexKey(String type, LocalDate date, String user) {
  static final int SALT_DIGITS = 1;

  private static final List<String> BUCKETS = List.of("0123456789abcdef".split("", 16));

  byte[] row() {
    return prefix(Salt.of(user).substring(0, SALT_DIGITS), type, date).text(user).build();
  }

  /** One range in each bucket; together they hold the users of that type and date. */
  static List<KeyRange> ranges(String type, LocalDate date) {
    return BUCKETS.stream()
        .map(bucket -> KeyRange.startingWith(prefix(bucket, type, date).build()))
        .toList();
  }

  /** The user of a row within one of the {@link #ranges}. */
  static String user(KeyRange range, byte[] row) {
    return new KeyParser(row, range.start().length).text();
  }

  private static KeyBuilder prefix(String bucket, String type, LocalDate date) {
    String day = DateTimeFormatter.BASIC_ISO_DATE.format(date);
    return new KeyBuilder().ascii(bucket).text(type).separator().ascii(day);
  }
}
