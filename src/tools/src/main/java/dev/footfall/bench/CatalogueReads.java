package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.bench.Candidates.Request;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.KeyedRow;
import dev.footfall.serving.RequestService;
import dev.footfall.store.hbase.Deadline;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The two ways to read candidates' current prices from the keyed table of requests.sql. */
record CatalogueReads(Catalogue catalogue, RequestService service, FootfallClient client) {
  Turns.Call byClient(Request request) {
    List<String> keys = keys(request);
    return () -> {
      List<Optional<KeyedRow>> rows = client.table("product").getAll(keys);
      return () -> check(request, i -> rows.get(i).orElseThrow().fields().get("price"));
    };
  }

  Turns.Call byRequest(Request request) {
    List<@Nullable Object[]> rows =
        keys(request).stream()
            .<@Nullable Object[]>map(key -> new Object[] {request.userId(), key})
            .toList();
    return () -> {
      List<@Nullable Object[]> outputs =
          service.view("priced").answer(rows, Deadline.in(RequestBenchmark.TIMEOUT)).rows();
      return () -> check(request, i -> outputs.get(i)[0]);
    };
  }

  /** The catalogue counts its products from 1. */
  private static List<String> keys(Request request) {
    return request.products().stream().map(product -> "p" + (product + 1)).toList();
  }

  private void check(Request request, IntFunction<@Nullable Object> prices) {
    for (int i = 0; i < request.products().size(); i++) {
      int product = request.products().get(i) + 1;
      Double wanted = catalogue.price(product, Long.MAX_VALUE);
      if (!wanted.equals(prices.apply(i))) {
        throw new FootfallException(
            "The price of p%d is %s instead of %s.".formatted(product, prices.apply(i), wanted));
      }
    }
  }
}
