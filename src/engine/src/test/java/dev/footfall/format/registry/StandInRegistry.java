package dev.footfall.format.registry;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** The part of a schema registry's REST API that Footfall uses, on loopback. */
public final class StandInRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern BY_ID = Pattern.compile("/schemas/ids/(-?\\d+)");
  private static final Pattern VERSIONS = Pattern.compile("/subjects/(.+)/versions(?:/(\\w+))?");

  private record Reply(int status, Map<String, ?> body) {}

  private final HttpServer server;
  private final List<Map<String, Object>> versions = new CopyOnWriteArrayList<>();
  private final AtomicInteger requests = new AtomicInteger();
  private volatile String authorization;
  private volatile boolean down;

  public StandInRegistry() throws IOException {
    this(HttpServer.create());
  }

  private StandInRegistry(HttpServer server) throws IOException {
    this.server = server;
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  /** Starts a registry that speaks TLS, and asks every client for its certificate. */
  public static StandInRegistry withTls(SSLContext context) throws IOException {
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(
        new HttpsConfigurator(context) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = context.getDefaultSSLParameters();
            parameters.setNeedClientAuth(true);
            connection.setSSLParameters(parameters);
          }
        });
    return new StandInRegistry(server);
  }

  public String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  /** Adds an Avro schema as the subject's next version, and returns its id. */
  public int register(String subject, String schema) {
    return register(subject, schema, Map.of());
  }

  /** Adds a schema whose answers have more fields, such as references or a schemaType. */
  public synchronized int register(String subject, String schema, Map<String, ?> more) {
    for (Map<String, Object> known : of(subject)) {
      if (known.get("schema").equals(schema)) {
        return (int) known.get("id");
      }
    }
    Map<String, Object> version = new HashMap<>(more);
    version.putAll(
        Map.of(
            "subject",
            subject,
            "version",
            of(subject).size() + 1,
            "id",
            versions.size() + 1,
            "schema",
            schema));
    versions.add(version);
    return versions.size();
  }

  /** Refuses requests that lack this Authorization header. */
  public void requireAuthorization(String header) {
    authorization = header;
  }

  /** While it is down, the registry closes each connection without an answer. */
  public void setDown(boolean now) {
    down = now;
  }

  public int requests() {
    return requests.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      boolean answers = !down;
      requests.incrementAndGet();
      if (answers) {
        Reply reply = reply(exchange);
        byte[] body = JSON.writeValueAsBytes(reply.body());
        exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
        exchange.sendResponseHeaders(reply.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Reply reply(HttpExchange exchange) throws IOException {
    Matcher byId = BY_ID.matcher(exchange.getRequestURI().getPath());
    Matcher subject = VERSIONS.matcher(exchange.getRequestURI().getPath());
    if (authorization != null
        && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      return error(401, 401, "Unauthorized");
    } else if (byId.matches()) {
      return nth(versions, Integer.parseInt(byId.group(1)), 40403, "Schema not found");
    } else if (!subject.matches()) {
      return error(404, 404, "HTTP 404 Not Found");
    } else if (exchange.getRequestMethod().equals("POST")) {
      String schema = JSON.readTree(exchange.getRequestBody()).get("schema").asText();
      return new Reply(200, Map.of("id", register(subject.group(1), schema)));
    }
    List<Map<String, Object>> own = of(subject.group(1));
    int version =
        "latest".equals(subject.group(2)) ? own.size() : Integer.parseInt(subject.group(2));
    return own.isEmpty()
        ? error(404, 40401, "Subject not found")
        : nth(own, version, 40402, "Version not found");
  }

  private List<Map<String, Object>> of(String subject) {
    return versions.stream().filter(version -> version.get("subject").equals(subject)).toList();
  }

  private static Reply nth(List<Map<String, Object>> all, int number, int code, String message) {
    return number < 1 || number > all.size()
        ? error(404, code, message)
        : new Reply(200, all.get(number - 1));
  }

  private static Reply error(int status, int code, String message) {
    return new Reply(status, Map.of("error_code", code, "message", message));
  }
}
