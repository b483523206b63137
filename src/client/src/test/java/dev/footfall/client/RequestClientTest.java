package dev.footfall.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls a server whose answers the tests write. */
class RequestClientTest {
  private static final String TOKEN = "a-secret-of-the-caller";
  private static final String ANSWER =
      """
      {"types": {"n": "BIGINT", "price": "DECIMAL(38, 2)", "name": "STRING"}, "later": [{}],
       "rows": [{"n": 9007199254740993, "price": 123456789012345678901234567890.10, "name": null}],
       "meta": {"now": "2024-03-09T04:00:00Z", "fingerprint": "f", "models": {"m.onnx": "h"},
                "inputs": [{"input": "v", "column": "stat:n", "status": "filling"}]}}
      """;

  private final List<String> received = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private String url;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.start();
    url = "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void itSendsTheTokenTheDeadlineAndPlainValues() {
    Requests view = viewOf(exchange -> reply(exchange, 200, ANSWER));
    Object values =
        Arrays.asList(
            new BigDecimal("1.5E+12"),
            LocalDateTime.of(2024, 3, 9, 4, 0),
            Status.STALE,
            new double[] {0.5, Double.NaN},
            null);

    view.ignoringUnknown().get(Map.of("id", 7), List.of(Map.of("all", values)));

    assertThat(received)
        .containsExactly(
            """
            /api/v1/requests/a%2Fb%20c?types=true&timeout_ms=60000&ignore_unknown=true \
            Bearer a-secret-of-the-caller \
            {"context":{"id":7},"rows":[{"all":[1500000000000,"2024-03-09T04:00:00","STALE",[0.5,null],null]}]}\
            """);
    assertThatThrownBy(() -> view.get(Map.of("id", new Object())))
        .hasMessageContaining("java.lang.Object at /rows/0/id");
  }

  @Test
  void valuesHaveTheirTypesAndAllTheirDigits() {
    RequestResult result = viewOf(exchange -> reply(exchange, 200, ANSWER)).get(Map.of());
    RequestRow row = result.row();

    assertThat(row.getLong("n", 0)).isEqualTo(9007199254740993L);
    assertThat(row.get("price", BigDecimal.class))
        .isEqualTo(new BigDecimal("123456789012345678901234567890.10"));
    assertThat(row.get("name", String.class)).isNull();
    assertThat(row.inputs())
        .containsExactly(new InputStatus("v", "stat:n", Status.FILLING, List.of(0)));
    assertThat(result.now()).isEqualTo(Instant.parse("2024-03-09T04:00:00Z"));
    assertThat(result.fingerprint()).isEqualTo("f");
    assertThat(result.models()).isEqualTo(Map.of("m.onnx", "h"));
    assertThatThrownBy(() -> row.getLong("price", 0)).hasMessageContaining("is DECIMAL(38, 2)");
    assertThatThrownBy(() -> row.getDouble("name", 0)).hasMessageContaining("not a number");
    assertThatThrownBy(() -> row.get("n", String.class)).hasMessageContaining("not a String");
    assertThatThrownBy(() -> row.get("m")).hasMessageContaining("It has: n, price, name");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      400 | {"error": "rows[0].n: bad"} | false | answered 400: rows[0].n: bad
      401 | <p>Not Bearer %s</p>        | false | Not Bearer <token>
      500 | {"error": "It failed"}      | false | It failed
      200 | <p>Bearer %s</p>            | false | no answer of a request view
      502 | <p>Bad gateway</p>          | true  | Bad gateway
      503 | {"error": "Too many"}       | true  | Too many
      """)
  void aFailureSaysWhetherToTryAgainAndHidesTheToken(
      int status, String body, boolean unavailable, String message) {
    Requests view = viewOf(exchange -> reply(exchange, status, body.replace("%s", TOKEN)));

    assertThatThrownBy(() -> view.get(Map.of()))
        .isExactlyInstanceOf(unavailable ? UnavailableException.class : FootfallException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining(TOKEN);
    assertThat(received).hasSize(1);
  }

  @Test
  void theDeadlineCoversABodyThatNeverEnds() {
    Requests view =
        viewOf(
            exchange -> {
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write('{');
              exchange.getResponseBody().flush();
            });

    assertThatThrownBy(() -> view.within(Duration.ofMillis(300)).getAsync(Map.of()).join())
        .cause()
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("within 300 ms");
  }

  @Test
  void aBrokenConnectionIsTriedOnceMore() {
    Requests view =
        viewOf(
            exchange -> {
              if (received.size() == 2) {
                reply(exchange, 200, ANSWER);
              }
              exchange.close();
            });

    assertThat(view.get(Map.of()).rows()).hasSize(1);
    assertThatThrownBy(() -> view.get(Map.of()))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("Cannot reach " + url);
    assertThat(received).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost:80/%s", "http://me:%s@host", "http://host?%s", "a b%s"})
  void aBadUrlOrTokenIsRefusedWithoutBeingQuoted(String address) {
    assertThatThrownBy(() -> RequestClient.to(address.replace("%s", TOKEN)))
        .isInstanceOf(FootfallException.class)
        .hasMessageNotContaining(TOKEN);
    assertThatThrownBy(() -> RequestClient.to(url).token(TOKEN + "\n" + address))
        .isInstanceOf(FootfallException.class)
        .hasMessageNotContaining(TOKEN);
  }

  private Requests viewOf(HttpHandler handler) {
    server.createContext(
        "/",
        exchange -> {
          received.add(
              String.join(
                  " ",
                  exchange.getRequestURI().toString(),
                  exchange.getRequestHeaders().getFirst("Authorization"),
                  new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
          handler.handle(exchange);
        });
    RequestClient client = RequestClient.to(url + "/api/").token(TOKEN + "\n").build();
    return client.view("a/b c").within(Duration.ofMinutes(1));
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }
}
