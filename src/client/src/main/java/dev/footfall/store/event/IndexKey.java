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

/** An index row's key: one digit of the user's salt, event type, separator, yyyyMMdd, user. */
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

  /** One range in each bucket; together they hold the users of that type on those dates. */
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

  /** A key past all those of the row's bucket and type. */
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
    // A formatter is slow for the per-event path. The 1 in front keeps an early year's zeros.
    int day = ((10_000 + date.getYear()) * 100 + date.getMonthValue()) * 100 + date.getDayOfMonth();
    return new KeyBuilder()
        .ascii(bucket)
        .text(type)
        .separator()
        .ascii(Integer.toString(day).substring(1));
  }
}
