package dev.footfall.store;

import dev.footfall.event.Event;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** An index row's key: one digit of the user's salt, event type, separator, yyyyMMdd, user. */
public record IndexKey(String type, LocalDate date, String user) {
  static final int SALT_DIGITS = 1;

  private static final int DATE_DIGITS = 8;
  private static final List<String> BUCKETS = List.of("0123456789abcdef".split("", 16));

  public static IndexKey of(Event event, ZoneId zone) {
    return new IndexKey(
        event.type(), LocalDate.ofInstant(Instant.ofEpochMilli(event.time()), zone), event.user());
  }

  static IndexKey parse(byte[] row) {
    KeyParser parser = new KeyParser(row, SALT_DIGITS);
    String type = parser.text();
    String rest = parser.text();
    return new IndexKey(
        type,
        LocalDate.parse(rest.substring(0, DATE_DIGITS), DateTimeFormatter.BASIC_ISO_DATE),
        rest.substring(DATE_DIGITS));
  }

  public byte[] row() {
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
