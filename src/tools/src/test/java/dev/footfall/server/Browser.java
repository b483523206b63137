package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.awaitility.core.ThrowingRunnable;

/** Controls a headless Chromium through the chromedriver on PATH. */
final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process driver;
  private String base;

  Browser(Path profile) throws Exception {
    driver =
        new ProcessBuilder("chromedriver", "--port=0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    base =
        "http://127.0.0.1:"
            + driver
                .inputReader()
                .lines()
                .filter(line -> line.contains("successfully on port"))
                .findFirst()
                .orElseThrow()
                .replaceAll("\\D", "");
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-sync",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--window-size=1300,1000",
                "--user-data-dir=" + profile));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    base +=
        "/session/"
            + post(
                    "/session",
                    Map.of(
                        "capabilities",
                        Map.of("alwaysMatch", Map.of("goog:chromeOptions", Map.of("args", flags)))))
                .get("sessionId")
                .asText();
  }

  static boolean isInstalled() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, "chromedriver")));
  }

  void open(String url) throws Exception {
    post("/url", Map.of("url", url));
  }

  void type(String selector, String text) throws Exception {
    post(element(selector) + "/value", Map.of("text", text));
  }

  /** Replaces the text of a field. */
  void fill(String selector, String text) throws Exception {
    post(element(selector) + "/clear", Map.of());
    type(selector, text);
  }

  /** Emulates a screen, because Chromium's window cannot be as narrow as a phone. */
  void setWidth(int pixels) throws Exception {
    post(
        "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setDeviceMetricsOverride",
            "params",
            Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false)));
  }

  void click(String selector) throws Exception {
    post(element(selector) + "/click", Map.of());
  }

  JsonNode evaluate(String expression) throws Exception {
    return post("/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  /** Returns the text of each visible element that the selector finds. */
  List<String> texts(String selector) throws Exception {
    String script =
        "[...document.querySelectorAll(%s)].filter(it => it.checkVisibility()).map(it => it.innerText)";
    return Streams.of(evaluate(script.formatted(JSON.writeValueAsString(selector))))
        .map(JsonNode::asText)
        .toList();
  }

  String text(String selector) throws Exception {
    return String.join("\n", texts(selector));
  }

  /** Waits until the elements that the selector finds show all these texts. */
  void awaitText(String selector, String... texts) {
    eventually(() -> assertThat(text(selector)).contains(texts));
  }

  static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofSeconds(60)).ignoreExceptions().untilAsserted(assertion);
  }

  @Override
  public void close() throws Exception {
    try {
      http.send(
          HttpRequest.newBuilder(URI.create(base)).DELETE().build(),
          HttpResponse.BodyHandlers.discarding());
    } finally {
      driver.destroy();
    }
  }

  private String element(String selector) throws Exception {
    return "/element/"
        + post("/element", Map.of("using", "css selector", "value", selector))
            .elements()
            .next()
            .asText();
  }

  private JsonNode post(String path, Object body) throws Exception {
    HttpResponse<String> answer =
        http.send(
            HttpRequest.newBuilder(URI.create(base + path))
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return JSON.readTree(answer.body()).get("value");
  }
}
