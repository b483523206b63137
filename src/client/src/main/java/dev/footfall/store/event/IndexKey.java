package dev.footfall.store.event;

import dev.footfall.event.Event;
import dev.footfall.store.hbase.KeyBuilder;
import dev.footfall.store.hbase.KeyParser;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Salt;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;

/**
 * The key of an index row, which says that a user had an event of a type on a date. It consists of
 * the first digit of the user's salt (the bucket), the event type, a separator, the date as
 * yyyyMMdd, and the user.
 */
public record IndexKey(String type, LocalDate date, String user) {
  public static final LocalDate FIRST_DATE = LocalDate.of(0, 1, 1);
  public static final LocalDate LAST_DATE = LocalDate.of(9999, 12, 31);
  public static final int SALT_DIGITS = 1;

  private static final int DATE_DIGITS = 8;
  private static final List<String> BUCKETS = List.of("0123456789abcdef".split("", 16));

  public static IndexKey of(Event event, ZoneId zone) {
    return new IndexKey(
        event.type(), LocalDate.ofInstant(Instant.ofEpochMilli(event.time()), zone), event.user());
  }

  public static IndexKey parse(byte[] row) {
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

  /** Returns one range for each bucket. Together they hold the users of the type on these dates. */
  public static List<KeyRange> ranges(String type, LocalDate first, LocalDate last) {
    return BUCKETS.stream()
        .map(
            bucket ->
                new KeyRange(
                    prefix(bucket, type, first).build(),
                    KeyRange.startingWith(prefix(bucket, type, last).build()).stop()))
        .toList();
  }

  static List<KeyRange> buckets() {
    return BUCKETS.stream()
        .map(bucket -> KeyRange.startingWith(new KeyBuilder().ascii(bucket).build()))
        .toList();
  }

  /** Returns a key that sorts after all keys with this row's bucket and event type. */
  static byte[] pastType(byte[] row) {
    return KeyRange.startingWith(
            new KeyBuilder()
                .int8(row[0])
                .text(new KeyParser(row, SALT_DIGITS).text())
                .separator()
                .build())
        .stop();
  }

  private static KeyBuilder prefix(String bucket, String type, LocalDate date) {
    // A date formatter is too slow for the per-event path. The leading 1, which is cut off below,
    // preserves the leading zeros of an early year.
    int day = ((10_000 + date.getYear()) * 100 + date.getMonthValue()) * 100 + date.getDayOfMonth();
    return new KeyBuilder()
        .ascii(bucket)
        .text(type)
        .separator()
        .ascii(Integer.toString(day).substring(1));
  }
}
