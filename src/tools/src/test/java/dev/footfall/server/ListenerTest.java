package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.FootfallException;
import dev.footfall.server.TestAuthority.Issued;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests TLS and tokens on a real socket, with files laid out as Kubernetes mounts a Secret. */
class ListenerTest {
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
  private static final String OLD = "the-token-of-last-year";
  private static final String NEW = "the-token-of-this-year";
  private static final String FAILING = "footfall_http_reload_failing{file=\"%s\"} %s";

  @TempDir Path secret;
  private final Server jetty = new Server();
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private TestAuthority authority;
  private HttpClient client;
  private Issued first;
  private ServerConnector connector;

  @BeforeEach
  void mount() throws Exception {
    authority = new TestAuthority();
    client = authority.newClient();
    first = authority.issue("first");
    for (String name : List.of("tls.crt", "tls.key", "tokens.json")) {
      Files.createSymbolicLink(secret.resolve(name), Path.of("..data", name));
    }
    publish(first.chain(), first.key(), tokens(OLD));
  }

  @AfterEach
  void stop() throws Exception {
    jetty.stop();
    assertThat(String.join("\n", notices)).doesNotContain(OLD, NEW);
  }

  @ParameterizedTest
  @CsvSource({
    "RSA, RSA PRIVATE KEY",
    "RSA, PRIVATE KEY",
    "EC, EC PRIVATE KEY",
    "EC, PRIVATE KEY",
    "Ed25519, PRIVATE KEY"
  })
  void everyUsualKindOfKeyServes(String algorithm, String label) throws Exception {
    Issued issued = authority.issue("server", algorithm, label);
    publish(issued.chain(), issued.key(), tokens(OLD));
    start();

    assertThat(servedName()).isEqualTo("CN=server");
  }

  @Test
  void oneFileFromWindowsMayHoldTheKeyAndTheChain() throws Exception {
    String both = "\uFEFF" + (first.key() + "A comment\n" + first.chain()).replace("\n", "\r\n");
    publish(both, both, tokens(OLD));
    start();

    assertThat(servedName()).isEqualTo("CN=first");
  }

  @Test
  void aProbeNeedsNeitherATokenNorANameInTheCertificate() throws Exception {
    start();

    assertThat(exchange("GET /open HTTP/1.0\r\nHost: pod\r\n\r\n")).contains(" 200 OK");
  }

  @Test
  void aRefusalThatComesBeforeTheBodySaysThatTheConnectionEnds() throws Exception {
    start();

    assertThat(exchange("POST /new HTTP/1.1\r\nHost: pod\r\nContent-Length: 9\r\n\r\n"))
        .contains(" 401 ", "Connection: close");
  }

  @Test
  void aRenewedCertificateIsServedOnceItsKeyIsThereToo() throws Exception {
    start();
    Issued second = authority.issue("second");
    assertThat(get("/metrics", OLD).body()).contains(FAILING.formatted("certificate", 0));

    publish(second.chain(), first.key(), tokens(OLD));
    awaitNotice("is not that of the first certificate");
    assertThat(servedName()).isEqualTo("CN=first");
    assertThat(get("/metrics", OLD).body()).contains(FAILING.formatted("certificate", 1));

    publish(second.chain(), second.key(), tokens(OLD));
    await().until(() -> servedName().equals("CN=second"));
    await().until(() -> get("/metrics", OLD).body().contains(FAILING.formatted("certificate", 0)));
  }

  @Test
  void aTokenIsReplacedByAFileOfTheSameSizeAndTime() throws Exception {
    start();
    assertThat(List.of(status(OLD), status(NEW))).containsExactly(200, 401);

    publish(first.chain(), first.key(), tokens(NEW));
    await().until(() -> status(NEW) == 200);
    assertThat(status(OLD)).isEqualTo(401);
  }

  @Test
  void aBrokenOrMissingFileChangesNothingAndAnEmptyListRefusesEveryone() throws Exception {
    Listener listener = listener();
    serve(listener);
    // The test polls by itself, so that each state of the file is certainly seen.
    WatchedFiles watched = listener.files().get(0);
    Path file = secret.resolve("..data/tokens.json");

    for (String broken : List.of("", tokens(NEW).replace("]}", ""), NEW)) {
      Files.writeString(file, broken);
      watched.poll();
      assertThat(List.of(status(OLD), status(NEW), status(""))).containsExactly(200, 401, 401);
    }
    Files.delete(file);
    watched.poll();
    watched.poll();
    assertThat(List.of(status(OLD), status(""))).containsExactly(200, 401);
    assertThat(notices).filteredOn(each -> each.contains("does not exist")).hasSize(1);
    assertThat(get("/metrics", OLD).body()).contains(FAILING.formatted("tokens", 1));

    Files.writeString(file, "{\"tokens\": []}");
    watched.poll();
    assertThat(List.of(status(OLD), status(""))).containsExactly(401, 401);
    assertThat(watched.isFailing()).isFalse();
  }

  @Test
  void aTokenInAnotherCaseIsRefusedOnAConnectionThatHasSentTheRightOne() throws Exception {
    start();

    assertThat(List.of(status(OLD), status(OLD), status(OLD.toUpperCase(Locale.ROOT))))
        .containsExactly(200, 200, 401);
  }

  @ParameterizedTest
  @CsvSource({"'\"*\"', true, 200", "'\"*\"', false, 403", "'[\"a\"]', true, 403"})
  void aRouteThatNamesNoScopeRefusesATokenWithAnyLimit(String views, boolean events, int status)
      throws Exception {
    String entry = "{\"token\": \"%s\", \"views\": %s, \"events\": %s}";
    publish(
        first.chain(), first.key(), "{\"tokens\": [" + entry.formatted(OLD, views, events) + "]}");
    start();

    assertThat(status(OLD)).isEqualTo(status);
  }

  @Test
  void unusableFilesAreRefusedAtTheStart() throws Exception {
    String encrypted =
        first
            .key()
            .replace("PRIVATE KEY", "EC PRIVATE KEY")
            .replaceFirst("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00112233\n\n");
    String cut = first.chain().substring(0, first.chain().length() - 100);
    Issued rsa = authority.issue("rsa", "RSA", "PRIVATE KEY");

    assertRefused(first.key(), first.chain(), tokens(OLD), "tls.crt has no PEM certificate");
    assertRefused(cut, first.key(), tokens(OLD), "tls.crt is not valid PEM, or is cut short");
    assertRefused(first.chain(), "", tokens(OLD), "tls.key has no PEM private key");
    assertRefused(first.chain(), encrypted, tokens(OLD), "tls.key is encrypted");
    assertRefused(first.chain(), rsa.key(), tokens(OLD), "is not that of the first certificate");
    assertRefused(first.chain(), first.key(), "", "tokens.json: write it as");
    assertThatThrownBy(() -> new Listener(ANY_PORT, null, secret, null, notices::add))
        .hasMessageContaining("Name a regular file");
    assertThatThrownBy(
            () -> new Listener(ANY_PORT, OLD, secret.resolve("tokens.json"), null, notices::add))
        .hasMessageContaining("Both FOOTFALL_TOKEN and --tokens");
  }

  private void assertRefused(String chain, String key, String tokens, String cause)
      throws IOException {
    publish(chain, key, tokens);
    assertThatThrownBy(this::listener)
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining(cause);
  }

  /** Writes a new folder, and turns the link {@code ..data} to it. */
  private void publish(String chain, String key, String tokens) throws IOException {
    Path folder = Files.createTempDirectory(secret, "..");
    for (Map.Entry<String, String> file :
        Map.of("tls.crt", chain, "tls.key", key, "tokens.json", tokens).entrySet()) {
      Files.setLastModifiedTime(
          Files.writeString(folder.resolve(file.getKey()), file.getValue()),
          FileTime.fromMillis(0));
    }
    Path link = Files.createSymbolicLink(secret.resolve("..new"), folder.getFileName());
    Files.move(link, secret.resolve("..data"), ATOMIC_MOVE);
  }

  private static String tokens(String token) {
    return "{\"tokens\": [{\"token\": \"" + token + "\", \"views\": \"*\", \"events\": true}]}";
  }

  private Listener listener() {
    PemFiles pem = new PemFiles(secret.resolve("tls.crt"), secret.resolve("tls.key"));
    return new Listener(ANY_PORT, null, secret.resolve("tokens.json"), pem, notices::add);
  }

  private void start() throws Exception {
    Listener listener = listener();
    listener.pollWith(jetty);
    serve(listener);
  }

  private void serve(Listener listener) throws Exception {
    RequestMetrics metrics = new RequestMetrics();
    metrics.watch(listener.files(), () -> false);
    List<Route> routes =
        List.of(
            Routes.data("GET", "/new", call -> Reply.json("{}")),
            Routes.data("GET", "/open", call -> Reply.json("{}")).revealing(Scope.OPEN),
            Routes.data("GET", "/metrics", call -> metrics.scrape(List.of())));
    connector = listener.addTo(jetty);
    Admission admission = new Admission(jetty.getScheduler(), System::nanoTime);
    jetty.setHandler(new Api(routes, listener.access(), admission, metrics, Duration.ofSeconds(2)));
    jetty.start();
  }

  private void awaitNotice(String text) {
    await().until(() -> notices.stream().anyMatch(notice -> notice.contains(text)));
  }

  private String servedName() throws Exception {
    return authority
        .newClient()
        .send(request("/open").build(), HttpResponse.BodyHandlers.discarding())
        .sslSession()
        .orElseThrow()
        .getPeerPrincipal()
        .getName();
  }

  private String exchange(String request) throws Exception {
    try (Socket socket =
        authority
            .trusting()
            .getSocketFactory()
            .createSocket("127.0.0.1", connector.getLocalPort())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private int status(String token) throws Exception {
    return get("/new", token).statusCode();
  }

  private HttpResponse<String> get(String path, String token) throws Exception {
    return client.send(
        request(path).header("Authorization", "Bearer " + token).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
        URI.create("https://127.0.0.1:" + connector.getLocalPort() + path));
  }
}
