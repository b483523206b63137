package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.bench.ExpectedValues.SampledEvent;
import dev.footfall.bench.ExpectedValues.WindowStart;
import dev.footfall.event.RawRecord;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The products to which the benchmark joins its events. Their prices and categories differ from
 * those in the events, so a job that does not join fails the check.
 *
 * @param products a multiple of {@link #BROWSED}
 * @param repricing over how long a time from the first event the prices change
 */
record Catalogue(String topic, int products, Duration repricing) {
  /** How many products the shop's traffic knows. */
  static final int BROWSED = 50_000;

  private static final int CATEGORIES = 200;
  private static final int REPRICED_ONE_IN = 20;
  private static final long LISTED_AT = Workload.START.minus(Workload.MONTH).toEpochMilli();
  private static final String PRODUCT_FIELD = "\"product_id\":\"p";

  /**
   * Gives the key and value of each version in time order: every product before the first event,
   * and then a new price for one in twenty.
   */
  void forEachVersion(BiConsumer<String, @Nullable String> send) {
    for (int product = 1; product <= products; product++) {
      send.accept("p" + product, version(product, LISTED_AT));
    }
    for (int product = 1; product <= products; product += REPRICED_ONE_IN) {
      send.accept("p" + product, version(product, repricedAt(product)));
    }
  }

  int versions() {
    return products + (products + REPRICED_ONE_IN - 1) / REPRICED_ONE_IN;
  }

  /**
   * Spreads the traffic over the whole catalogue. The catalogue is divided into ranges of {@link
   * #BROWSED} products, and each user keeps to one of them.
   */
  RawRecord spread(RawRecord event) {
    String json = new String(Objects.requireNonNull(event.value()), UTF_8);
    int from = json.indexOf(PRODUCT_FIELD) + PRODUCT_FIELD.length();
    int to = json.indexOf('"', from);
    int range = Math.floorMod(Workload.user(event).hashCode(), products / BROWSED);
    int product = range * BROWSED + Integer.parseInt(json, from, to, 10);
    return RawRecord.of((json.substring(0, from) + product + json.substring(to)).getBytes(UTF_8));
  }

  /** Computes the sixteen features by brute force, with the catalogue's prices and categories. */
  List<@Nullable Object> features(List<SampledEvent> all, WindowStart start) {
    return ExpectedValues.features(all.stream().map(this::joined).toList(), start);
  }

  private SampledEvent joined(SampledEvent event) {
    int product = Integer.parseInt(event.product().substring(1));
    return new SampledEvent(
        event.id(),
        event.type(),
        event.time(),
        event.product(),
        category(product),
        price(product, event.time().toEpochMilli()));
  }

  private String version(int product, long time) {
    return "{\"product_id\":\"p"
        + product
        + "\",\"category_id\":\""
        + category(product)
        + "\",\"price\":"
        + price(product, time)
        + ",\"version_time\":"
        + time
        + "}";
  }

  private static String category(int product) {
    return "k" + product % CATEGORIES;
  }

  double price(int product, long time) {
    boolean repriced = product % REPRICED_ONE_IN == 1 && time >= repricedAt(product);
    return product % 293 + (repriced ? 0.25 : 1.5);
  }

  private long repricedAt(int product) {
    return Workload.START.toEpochMilli() + repricing.toMillis() * product / products;
  }
}
