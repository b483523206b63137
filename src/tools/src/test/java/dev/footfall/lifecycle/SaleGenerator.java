package dev.footfall.lifecycle;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Generates the random sales of a story. No event time is within half a day of a window's edge, so
 * the expected values do not change while the story runs.
 */
final class SaleGenerator {
  static final List<String> BUYERS = List.of("ann", "bob", "cy");
  static final List<String> SELLERS = List.of("north", "south");

  private static final List<Integer> AGES_IN_DAYS = List.of(3, 15, 60);

  private final Instant began = Instant.now().truncatedTo(ChronoUnit.HOURS);
  private final SplittableRandom random;
  private int serial;

  SaleGenerator(SplittableRandom random) {
    this.random = random;
  }

  /**
   * The cut-over time for backfills. It is later than every old sale, and earlier than every
   * current one.
   */
  Instant cutOver() {
    return began.minus(Duration.ofDays(2));
  }

  /** A time in the past that has sales before and after it, but none close to it. */
  Instant midway() {
    return began.minus(Duration.ofDays(9));
  }

  Sale any() {
    return random.nextInt(3) == 0 ? at(Instant.now().truncatedTo(ChronoUnit.MILLIS)) : old();
  }

  /**
   * Generates a sale from days ago. These sales use only a few distinct times, so that many share a
   * user and a time.
   */
  Sale old() {
    return at(began.minus(Duration.ofDays(pick(AGES_IN_DAYS)).plusHours(random.nextInt(3))));
  }

  /**
   * Generates another sale with the same id. It is either an hour earlier, which makes it a
   * duplicate, or ten days earlier, which makes it a new event.
   */
  Sale reissue(Sale sale) {
    return sale.reissued(
        random.nextBoolean() ? Duration.ofHours(1) : Duration.ofDays(10), amount());
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Sale at(Instant time) {
    BigDecimal amount = amount();
    return new Sale(
        random.nextInt(4) == 0 ? null : "e" + serial,
        pick(BUYERS),
        pick(SELLERS),
        pick(List.of("buy", "pv")),
        time,
        pick(List.of("hat", "cap", "mug")),
        amount,
        pick(List.of("7", "07", "007", "8")),
        random.nextInt(1, 10) + "," + random.nextInt(100, 1000));
  }

  private BigDecimal amount() {
    return BigDecimal.valueOf(++serial * 100L + random.nextInt(100), 2);
  }
}
