package dev.footfall.stats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.schema.Column;
import dev.footfall.stats.RowSample.Reach;
import dev.footfall.stats.RowSample.Row;
import dev.footfall.stats.RowSample.Unknown;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Samples a view's table with one short scan, which starts at a random salt.
 *
 * <p>A salt is a hash, so any run of whole salts is a fair sample. Part of a salt is not, because
 * its rows are in the order of their ids. The scan therefore ends only between two salts, and a
 * reservoir thins out what it has read. Rows that share their first key column also share a salt
 * and tend to be alike, so the scan goes on until it has seen many values of that column.
 */
final class TableSampler {
  private static final int ROWS_PER_FIRST_KEY = 10;
  private static final int READ_PER_ROW_WANTED = 5;

  /** With keys of one column, a table would need over six billion rows to exceed this. */
  private static final int LARGEST_SALT = 100_000;

  private final Subject subject;
  private final int wanted;
  private final RandomGenerator random;
  private final ZonedDateTime now;
  private final List<Row> rows = new ArrayList<>();
  private int read;
  private int firstKeys;

  private TableSampler(Subject subject, int wanted, Instant now, RandomGenerator random) {
    this.subject = subject;
    this.wanted = wanted;
    this.random = random;
    this.now = now.atZone(subject.zone());
  }

  static RowSample sample(
      Subject subject,
      Function<KeyRange, Stream<Found>> table,
      int wanted,
      Instant now,
      RandomGenerator random) {
    TableSampler sampler = new TableSampler(subject, wanted, now, random);
    byte[] start = HexFormat.of().toHexDigits(random.nextInt(), Salt.DIGITS).getBytes(US_ASCII);
    Reach reach = sampler.read(table.apply(new KeyRange(start, KeyRange.ALL.stop())));
    if (reach == Reach.ALL_ROWS) {
      reach = sampler.read(table.apply(new KeyRange(KeyRange.ALL.start(), start)));
    }
    return new RowSample(subject, now, sampler.rows, reach, subject.userColumn());
  }

  /** Returns {@link Reach#ALL_ROWS} if it has read the scan to its end. */
  private Reach read(Stream<Found> scan) {
    try (scan) {
      String firstKey = null;
      String salt = "";
      for (Iterator<Found> each = scan.iterator(); each.hasNext(); ) {
        Found row = each.next();
        if (!row.profile().key().get(0).equals(firstKey)) {
          firstKey = row.profile().key().get(0);
          String next = Salt.of(firstKey);
          if (!next.equals(salt) && hasEnough()) {
            return Reach.SOME_SALTS;
          }
          salt = next;
          firstKeys++;
        }
        if (read >= READ_PER_ROW_WANTED * wanted + LARGEST_SALT) {
          return Reach.LOPSIDED;
        }
        offer(row);
      }
      return Reach.ALL_ROWS;
    }
  }

  private boolean hasEnough() {
    return read >= READ_PER_ROW_WANTED * wanted
        || (read >= wanted && firstKeys >= wanted / ROWS_PER_FIRST_KEY);
  }

  private void offer(Found row) {
    int place = random.nextInt(++read);
    if (rows.size() < wanted) {
      rows.add(measure(row));
    } else if (place < wanted) {
      rows.set(place, measure(row));
    }
  }

  private Row measure(Found row) {
    List<Column> features = subject.view().features();
    @Nullable Object[] values = new Object[features.size()];
    for (int i = 0; i < values.length; i++) {
      String qualifier = features.get(i).name();
      Object value = row.profile().values()[i];
      if (row.unreadable().containsKey(qualifier)) {
        values[i] = Unknown.UNREADABLE;
      } else if (row.notComputed().contains(qualifier) || subject.filling().contains(qualifier)) {
        values[i] = Unknown.NOT_WRITTEN;
      } else {
        values[i] = Scale.of(features.get(i).type()).measure(value, now);
      }
    }
    return new Row(row.profile().key(), values);
  }
}
