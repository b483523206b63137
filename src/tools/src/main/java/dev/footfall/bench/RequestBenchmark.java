package dev.footfall.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.bench.Candidates.Request;
import dev.footfall.client.FootfallClient;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.ViewSchema;
import dev.footfall.server.FootfallServer;
import dev.footfall.serving.RequestService;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.BatchGet;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Measures the latency of a request view with a model, beside reads of the same rows and columns,
 * while the job is writing. It compares the service with HBase's own client, and the HTTP route
 * with the routes that read profiles. Both views are always read at the same time.
 */
final class RequestBenchmark {
  private static final ObjectMapper JSON = new ObjectMapper();
  static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final int USERS_PER_PRODUCT = 5;
  private static final Input USER =
      new Input("user_profile", List.of("pv_cnt_7d", "order_cnt_30d", "avg_price_30d"));
  private static final Input PRODUCT =
      new Input("product_profile", List.of("pv_cnt_24h", "cart_cnt_7d", "avg_price_7d"));

  /** A stored view, and the features of it that the request view reads. */
  private record Input(String view, List<String> features) {
    String query() {
      return "?view=" + view + "&features=" + String.join(",", features);
    }

    List<byte[]> qualifiers() {
      return Stream.concat(features.stream().map("stat:"::concat), Stream.of(ViewSchema.AS_OF))
          .map(Bytes::toBytes)
          .toList();
    }
  }

  private final Store store;
  private final RequestService service;
  private final String url;
  private final Candidates candidates;
  private final Executor secondCaller;

  private RequestBenchmark(
      Store store, RequestService service, String url, Candidates candidates, Executor executor) {
    this.store = store;
    this.service = service;
    this.url = url;
    this.candidates = candidates;
    secondCaller = executor;
  }

  static void run(BenchCluster flink, Servers servers, Scale scale, Path models, BenchReport report)
      throws Exception {
    report.progress("Requests, beside reads of the same rows:");
    Catalogue catalogue = servers.catalogue(scale.profiles() / USERS_PER_PRODUCT, Workload.MONTH);
    Feed feed = servers.feed(ReadBenchmark.history()).withRequests(models, catalogue);
    ExecutorService executor = Executors.newSingleThreadExecutor();
    try (WritingJob job = new WritingJob(flink, servers, feed);
        Store store = Store.open(job.settings())) {
      Candidates candidates = load(store, feed.definitions(), scale.profiles());
      BlockBenchmark.fillCache(store.connection().getTable(store.names().versions()));
      try (LiveLoad unused = job.sendTraffic();
          FootfallServer server = job.serve();
          FootfallClient client = FootfallClient.connect(job.settings().asMap());
          RequestService service = RequestService.open(job.settings())) {
        var benchmark = new RequestBenchmark(store, service, server.url(), candidates, executor);
        benchmark.compare("request_1", 1, scale.live(), report);
        benchmark.compare("request_500", ReadBenchmark.BATCH, scale.live(), report);
        benchmark.compareKeyed(
            new CatalogueReads(catalogue, service, client), scale.live(), report);
      }
    } finally {
      executor.shutdownNow();
    }
  }

  private static Candidates load(Store store, Definitions definitions, int users)
      throws IOException {
    return new Candidates(
        load(store, USER, users),
        load(store, PRODUCT, users / USERS_PER_PRODUCT),
        Objects.requireNonNull(definitions.models().get("ctr.onnx")));
  }

  private static SampleProfiles load(Store store, Input input, int rows) throws IOException {
    SampleProfiles profiles = new SampleProfiles(store, store.catalog().view(input.view()), rows);
    profiles.loadInto(store.names().view(input.view()));
    BlockBenchmark.fillCache(store.connection().getTable(store.names().view(input.view())));
    return profiles;
  }

  private void compare(String name, int rows, Duration length, BenchReport report)
      throws IOException {
    List<Samples> millis =
        Turns.time(
            length,
            () -> gets(candidates.next(rows)),
            () -> inProcess(candidates.next(rows)),
            () -> httpReads(candidates.next(rows)),
            () -> httpRequest(candidates.next(rows)));
    compare(name + "_service", millis.get(1), name + "_gets", millis.get(0), report);
    compare(name + "_http", millis.get(3), name + "_http_reads", millis.get(2), report);
  }

  private void compareKeyed(CatalogueReads catalogue, Duration length, BenchReport report)
      throws IOException {
    List<Samples> millis =
        Turns.time(
            length,
            () -> gets(candidates.next(ReadBenchmark.BATCH)),
            () -> catalogue.byClient(candidates.next(ReadBenchmark.BATCH)),
            () -> catalogue.byRequest(candidates.next(ReadBenchmark.BATCH)));
    String name = "request_500_keyed";
    compare(name + "_service", millis.get(2), name + "_client", millis.get(1), report);
    report.delays(name + "_gets", millis.get(0));
    report.ratio(name + "_service_p50_vs_gets", millis.get(2).median() / millis.get(0).median());
  }

  private static void compare(
      String name, Samples request, String readsName, Samples reads, BenchReport report) {
    report.delays(readsName, reads);
    report.delays(name, request);
    report.ratio(name + "_p50_vs_reads", request.median() / reads.median());
    report.ratio(name + "_p99_vs_reads", request.percentile(0.99) / reads.percentile(0.99));
  }

  /** The gets are split into parallel calls as the service's are, and no cell is decoded. */
  private Turns.Call gets(Request request) {
    List<String> user = List.of(request.userId());
    List<String> products = request.productIds();
    return () -> {
      CompletableFuture<List<Result>> first = get(USER, user);
      List<Result> second = get(PRODUCT, products).join();
      Result ofUser = first.join().get(0);
      return () ->
          require(
              ofUser.size() == USER.qualifiers().size()
                  && second.stream().filter(row -> row.size() == ofUser.size()).count()
                      == products.size());
    };
  }

  private CompletableFuture<List<Result>> get(Input input, List<String> keys) {
    AsyncTable<?> table = store.connection().getTable(store.names().view(input.view()));
    byte[] family = Bytes.toBytes(ProfileRows.FAMILY);
    List<byte[]> qualifiers = input.qualifiers();
    List<Get> gets = keys.stream().map(key -> new Get(ProfileKeys.row(List.of(key)))).toList();
    gets.forEach(get -> qualifiers.forEach(qualifier -> get.addColumn(family, qualifier)));
    return gets.size() == 1
        ? table.get(gets.get(0)).thenApply(List::of)
        : BatchGet.start(table, gets);
  }

  private Turns.Call inProcess(Request request) {
    List<@Nullable Object[]> rows =
        request.productIds().stream()
            .<@Nullable Object[]>map(product -> new Object[] {request.userId(), product})
            .toList();
    return () -> {
      List<@Nullable Object[]> outputs =
          service.view("ranking").answer(rows, Deadline.in(TIMEOUT)).rows();
      return () -> candidates.check(request, outputs.size(), outputs::get);
    };
  }

  private Turns.Call httpReads(Request request) {
    List<String> products = request.productIds();
    String userUrl = url + "/v1/profiles/" + request.userId() + USER.query();
    boolean one = products.size() == 1;
    String productUrl = url + "/v1/profiles" + (one ? "/" + products.get(0) : "") + PRODUCT.query();
    String body =
        one
            ? null
            : products.stream().collect(Collectors.joining("\",\"", "{\"keys\":[\"", "\"]}"));
    return () -> {
      CompletableFuture<String> first =
          CompletableFuture.supplyAsync(() -> fetch(userUrl), secondCaller);
      String second = ReadBenchmark.fetch(productUrl, body);
      String ofUser = first.join();
      return () ->
          require(
              StringUtils.countMatches(ofUser + second, ReadBenchmark.STORED_ROW)
                  == products.size() + 1);
    };
  }

  private Turns.Call httpRequest(Request request) {
    String body =
        request.productIds().stream()
            .map(product -> "{\"product_id\":\"" + product + "\"}")
            .collect(
                Collectors.joining(
                    ",",
                    "{\"context\":{\"user_id\":\"" + request.userId() + "\"},\"rows\":[",
                    "]}"));
    return () -> {
      String answer = ReadBenchmark.fetch(url + "/v1/requests/ranking", body);
      return () -> {
        JsonNode rows = JSON.readTree(answer).path("rows");
        candidates.check(request, rows.size(), row -> outputs(rows.get(row)));
      };
    };
  }

  private static @Nullable Object[] outputs(JsonNode row) {
    return Stream.of(row.path("score"), row.path("price_gap"))
        .map(value -> value.isNumber() ? value.asDouble() : null)
        .toArray();
  }

  private static String fetch(String address) {
    try {
      return ReadBenchmark.fetch(address, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void require(boolean whole) {
    if (!whole) {
      throw new FootfallException("A read did not give all the rows of a request.");
    }
  }
}
