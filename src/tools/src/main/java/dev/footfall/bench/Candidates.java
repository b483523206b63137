package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.Scorer;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Chooses requests to the view of requests.sql, and knows what their answers must be. */
final class Candidates {
  /** A score from a batch may differ in its last bits from that of a row alone. */
  private static final double TOLERANCE = 1e-5;

  /** Checking more rows would leave much garbage for the timed calls to collect. */
  private static final int CHECKED_ROWS = 5;

  /** One user and some different products, by their numbers among the sample profiles. */
  record Request(int user, List<Integer> products) {
    String userId() {
      return SampleProfiles.user(user);
    }

    List<String> productIds() {
      return products.stream().map(SampleProfiles::user).toList();
    }
  }

  private final SampleProfiles users;
  private final SampleProfiles products;
  private final Scorer scorer;
  private final SplittableRandom random = new SplittableRandom(6);

  Candidates(SampleProfiles users, SampleProfiles products, ModelFile model) {
    this.users = users;
    this.products = products;
    scorer = new Scorer(model, Collections.nCopies(4, ValueType.BIGINT), ValueType.DOUBLE);
  }

  Request next(int rows) {
    return new Request(
        random.nextInt(users.count()),
        random.ints(0, products.count()).distinct().limit(rows).boxed().toList());
  }

  /** Throws unless there is a row for each product, and a sample of them has the right outputs. */
  void check(Request request, int rows, IntFunction<@Nullable Object[]> outputs) {
    if (rows != request.products().size()) {
      throw new FootfallException("A request for " + request.userId() + " gave " + rows + " rows.");
    }
    for (int row : random.ints(Math.min(rows, CHECKED_ROWS), 0, rows).toArray()) {
      @Nullable Object[] wanted = expected(request.user(), request.products().get(row));
      @Nullable Object[] given = outputs.apply(row);
      if (!(given[0] instanceof Double score && wanted[0] instanceof Double right)
          || Math.abs(score - right) > TOLERANCE
          || !Objects.equals(given[1], wanted[1])) {
        throw new FootfallException(
            "A request for %s gave %s instead of %s."
                .formatted(request.userId(), Arrays.toString(given), Arrays.toString(wanted)));
      }
    }
  }

  private @Nullable Object[] expected(int user, int product) {
    @Nullable Object[] inputs = {
      products.value(product, "pv_cnt_24h"),
      users.value(user, "pv_cnt_7d"),
      products.value(product, "cart_cnt_7d"),
      users.value(user, "order_cnt_30d")
    };
    Double gap =
        products.value(product, "avg_price_7d") instanceof Double price
                && users.value(user, "avg_price_30d") instanceof Double usual
            ? price - usual
            : null;
    return new @Nullable Object[] {scorer.score(inputs), gap};
  }
}
