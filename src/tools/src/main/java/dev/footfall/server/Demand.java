package dev.footfall.server;

import dev.footfall.client.Profiles;

/**
 * What a request asks of the server: the kind of its work, and its share of that kind's capacity.
 * Each kind has a {@link Lane} of its own, so a flood of one kind does not hold up the others.
 */
record Demand(Kind kind, int cost) {
  static final Demand SMALL = new Demand(Kind.SMALL_READ, 1);
  static final Demand LARGEST = new Demand(Kind.LARGE_READ, Profiles.MOST_KEYS);
  static final Demand EXPORT = new Demand(Kind.EXPORT, 1);
  static final Demand EXPLANATION = new Demand(Kind.EXPLANATION, 1);
  static final Demand STATUS = new Demand(Kind.STATUS, 1);
  static final Demand HEALTH = new Demand(Kind.HEALTH, 1);

  /** The most adjacent rows that a small read scans. It is also the least cost of a large read. */
  static final int SMALL_PAGE = 100;

  /** The most keys in a small batch. A key costs HBase a seek, which an adjacent row does not. */
  private static final int SMALL_BATCH = 10;

  private static final int BYTES_PER_KEY = 1 << 10;

  /**
   * A kind of work.
   *
   * <p>The cost of a large read is its rows. A few full batches at once keep the processors busy,
   * and more would only take HBase's handlers from the small reads. Every other request costs 1.
   */
  enum Kind {
    SMALL_READ("small reads", 128, 1),
    LARGE_READ("large reads", Profiles.MOST_KEYS * fullBatches(), SMALL_PAGE),
    EXPORT("exports", 8, 1),
    EXPLANATION("explanations", 8, 1),
    STATUS("requests for status", 32, 1),
    HEALTH("health checks", 32, 1);

    final String plural;
    final int capacity;

    /** The most requests that can run at once, each of which takes a thread. */
    final int threads;

    Kind(String plural, int capacity, int leastCost) {
      this.plural = plural;
      this.capacity = capacity;
      threads = capacity / leastCost;
    }

    private static int fullBatches() {
      return Math.min(8, Math.max(2, Runtime.getRuntime().availableProcessors()));
    }
  }

  /** Returns the demand of a read that scans up to this many rows. */
  static Demand ofRows(long rows) {
    return rows <= SMALL_PAGE ? SMALL : large(rows);
  }

  /**
   * Returns the demand of a batch without parsing its body, so that a refusal is cheap. Counting
   * commas can only overestimate the keys. The body's length counts too, which bounds the memory
   * that waiting requests hold.
   */
  static Demand ofBatch(byte[] body) {
    return ofKeys(1 + count(body, ','), body);
  }

  /**
   * Like {@link #ofBatch}, for a request view that makes this many lookups for each row. Each brace
   * is taken for a row, but for those of the body and the context.
   */
  static Demand ofRequest(byte[] body, long lookups) {
    return ofKeys(Math.max(1, count(body, '{') - 2) * Math.max(1, lookups), body);
  }

  /** Returns the demand of a request that reads this many keys. */
  static Demand ofKeys(long named, byte[] body) {
    long keys = Math.max(named, body.length / BYTES_PER_KEY);
    return keys <= SMALL_BATCH ? SMALL : large(keys);
  }

  private static int count(byte[] body, char mark) {
    int count = 0;
    for (byte each : body) {
      count += each == mark ? 1 : 0;
    }
    return count;
  }

  private static Demand large(long rows) {
    return new Demand(Kind.LARGE_READ, (int) Math.min(LARGEST.cost, Math.max(SMALL_PAGE, rows)));
  }
}
