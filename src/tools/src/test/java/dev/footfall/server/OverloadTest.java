package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Floods the real handler and its limits over sockets. The routes wait for the test instead of for
 * HBase, and the lanes' clock stands still, so no outcome depends on speed.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OverloadTest {
  private static final String FULL_BATCH = "{\"keys\":[" + "1,".repeat(999) + "1]}";
  private static final Duration REFUSAL_PAUSE = Duration.ofMillis(100);

  private final ManualTime time = new ManualTime();
  private final RequestMetrics metrics = new RequestMetrics();
  private final Server jetty = new Server(new QueuedThreadPool(Admission.threads()));
  private final ServerConnector connector = new ServerConnector(jetty, 1, 1);
  private final List<Socket> sockets = new ArrayList<>();
  private final CompletableFuture<Void> hbaseAnswers = new CompletableFuture<>();
  private final AtomicInteger started = new AtomicInteger();

  @BeforeEach
  void start() throws Exception {
    Route.Action quick = call -> Reply.json("{}");
    Route.Action slow =
        call -> {
          started.incrementAndGet();
          hbaseAnswers.join();
          return Reply.json("{}");
        };
    Route.Action endless =
        call -> {
          started.incrementAndGet();
          return Reply.lines(Stream.generate(() -> "x".repeat(10_000)));
        };
    List<Route> routes =
        List.of(
            route("POST", "/batch", call -> new Reply.Deferred(Demand.ofBatch(call.bytes()), slow)),
            route("GET", "/export", call -> new Reply.Deferred(Demand.EXPORT, endless)),
            route("GET", "/profile", call -> new Reply.Deferred(Demand.SMALL, quick)),
            route("GET", "/health", call -> new Reply.Deferred(Demand.HEALTH, quick)));
    connector.setHost("127.0.0.1");
    connector.setAcceptQueueSize(1_024);
    connector.setIdleTimeout(0);
    jetty.addConnector(connector);
    Admission admission = new Admission(time, time::nanos);
    jetty.setHandler(
        new Api(routes, new AccessControl(), admission, metrics, Duration.ofSeconds(2)));
    jetty.start();
  }

  @AfterEach
  void stop() throws Exception {
    hbaseAnswers.complete(null);
    for (Socket socket : sockets) {
      socket.close();
    }
    jetty.stop();
  }

  @Test
  void excessBatchesAreRefusedWhileTheOthersAreStillRunning() throws IOException {
    List<Socket> flood = send(100, post(FULL_BATCH));
    eventually(() -> started.get() + time.pendingTasks() == 100);
    time.advance(REFUSAL_PAUSE);
    eventually(() -> started.get() + time.pendingTasks() + answered(flood).size() == 100);
    List<Socket> refused = answered(flood);

    assertThat(started.get()).isBetween(2, 8);
    assertThat(refused)
        .hasSizeGreaterThan(50)
        .map(OverloadTest::response)
        .allSatisfy(
            text -> assertThat(text).contains(" 503 ", "Retry-After: 1", "too many large reads"));
    assertOthersAreServed();

    hbaseAnswers.complete(null);
    flood.removeAll(refused);
    assertThat(flood).map(OverloadTest::response).allMatch(text -> text.contains(" 200 "));
  }

  @Test
  void aHundredSmallReadsAllRunAtOnce() throws IOException {
    List<Socket> readers = send(100, post("{\"keys\":[1,2]}"));
    eventually(() -> started.get() == 100);

    hbaseAnswers.complete(null);
    assertThat(readers).map(OverloadTest::response).allMatch(text -> text.contains(" 200 "));
  }

  @Test
  void stalledExportsHoldUpOnlyExportsAndOnlyUntilTheirReadersGo() throws IOException {
    List<Socket> stalled = send(8, get("/export"));
    eventually(() -> started.get() == 8);
    time.advance(Duration.ofSeconds(1));

    List<Socket> excess = send(192, get("/export"));
    eventually(() -> time.pendingTasks() == 192);
    time.advance(REFUSAL_PAUSE);
    assertThat(excess)
        .map(OverloadTest::response)
        .allSatisfy(text -> assertThat(text).contains(" 503 ", "too many exports"));
    assertOthersAreServed();

    stalled.get(0).close();
    eventually(
        () -> {
          time.advance(REFUSAL_PAUSE);
          send(1, get("/export"));
          return started.get() > 8;
        });
  }

  @Test
  void stalledSendersTakeNoThreadAndNoPlace() throws IOException {
    hbaseAnswers.complete(null);
    String request = post(FULL_BATCH);
    List<Socket> senders = send(Admission.threads() + 1, request.replace("]}", ""));

    assertOthersAreServed();
    assertThat(response(send(1, request).get(0))).contains(" 200 ");

    senders.get(0).getOutputStream().write("]}".getBytes(UTF_8));
    assertThat(response(senders.get(0))).contains(" 200 ");
  }

  @Test
  void aBodyOfUnknownLengthIsRefusedOnceItIsTooLarge() throws IOException {
    int length = (2 << 20) + 1;
    String request =
        head("POST /batch") + "Transfer-Encoding: chunked\r\n\r\n%x\r\n".formatted(length);

    assertThat(status(send(1, request + " ".repeat(length)).get(0))).endsWith("413");
  }

  private static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofMinutes(1)).until(condition);
  }

  private void assertOthersAreServed() throws IOException {
    assertThat(response(send(1, get("/health")).get(0))).contains(" 200 ");
    assertThat(response(send(1, get("/profile")).get(0))).contains(" 200 ");
  }

  private List<Socket> send(int connections, String request) throws IOException {
    List<Socket> opened = new ArrayList<>();
    while (opened.size() < connections) {
      Socket socket = new Socket();
      sockets.add(socket);
      opened.add(socket);
      socket.connect(new InetSocketAddress("127.0.0.1", connector.getLocalPort()));
      socket.getOutputStream().write(request.getBytes(UTF_8));
    }
    return opened;
  }

  private static List<Socket> answered(List<Socket> all) throws IOException {
    List<Socket> answered = new ArrayList<>();
    for (Socket socket : all) {
      if (socket.getInputStream().available() > 0) {
        answered.add(socket);
      }
    }
    return answered;
  }

  private static String response(Socket socket) {
    try {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String status(Socket socket) throws IOException {
    return new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8);
  }

  private static String get(String path) {
    return head("GET " + path) + "\r\n";
  }

  private static String post(String body) {
    return head("POST /batch") + "Content-Length: " + body.length() + "\r\n\r\n" + body;
  }

  private static String head(String line) {
    return line + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n";
  }

  private static Route route(String method, String path, Route.Action action) {
    return new Route(method, path, Scope.OPEN, Set.of(), action);
  }
}
