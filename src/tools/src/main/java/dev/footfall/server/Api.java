package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.store.hbase.UnreadableDataException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Jetty handler for all routes. It finds a request's route, checks access, and turns the
 * route's reply or exception into an HTTP response.
 */
final class Api extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(Api.class);
  private static final String USER = "{user}";
  private static final String POLICY =
      "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

  /** The page's JavaScript modules. Only these are served, so no request's path names a file. */
  private static final List<String> SCRIPTS =
      List.of(
          "activity",
          "address",
          "api",
          "catalogue",
          "chart",
          "elements",
          "events",
          "explanation",
          "feed",
          "main",
          "pipelines",
          "profile",
          "search",
          "text",
          "token");

  private interface Action {
    Reply answer(Call call) throws IOException;
  }

  /** One HTTP endpoint. An {@code open} route returns no stored data, so it needs no token. */
  private record Route(
      String method, String path, boolean open, Set<String> parameters, Action action) {
    String prefix() {
      return path.replace(USER, "");
    }

    boolean matches(String requested) {
      return path.endsWith(USER)
          ? requested.startsWith(prefix()) && requested.indexOf('/', prefix().length()) < 0
          : requested.equals(path);
    }
  }

  private final AccessControl access;
  private final RequestMetrics metrics = new RequestMetrics();
  private final List<Route> routes = new ArrayList<>();

  Api(AccessControl access, ReadRoutes reads, InspectionRoutes inspection) throws IOException {
    this.access = access;
    routes.addAll(readRoutes(reads));
    routes.addAll(inspectionRoutes(inspection));
    routes.add(data("GET", "/metrics", call -> metrics.scrape()));
    routes.add(resource("/openapi.json", "openapi.json", Reply.JSON));
    routes.add(resource("/", "index.html", "text/html;charset=utf-8"));
    routes.add(resource("/page.css", "page.css", "text/css;charset=utf-8"));
    for (String module : SCRIPTS) {
      String file = "page/" + module + ".js";
      routes.add(resource("/" + file, file, "text/javascript;charset=utf-8"));
    }
  }

  private static List<Route> readRoutes(ReadRoutes reads) {
    return List.of(
        data(
            "GET",
            "/v1/profiles/" + USER,
            reads::profile,
            "user",
            "view",
            "features",
            "key",
            "status",
            "timeout_ms"),
        data(
            "GET",
            "/v1/rows/" + USER,
            reads::rows,
            "user",
            "view",
            "features",
            "key",
            "status",
            "limit",
            "cursor",
            "timeout_ms"),
        data("POST", "/v1/profiles", reads::batch, "view", "features", "status", "timeout_ms"),
        data(
            "GET",
            "/v1/events/" + USER,
            reads::events,
            "user",
            "from",
            "to",
            "type",
            "undeclared",
            "limit",
            "cursor",
            "timeout_ms"),
        data(
            "GET",
            "/v1/users",
            reads::users,
            "type",
            "from",
            "to",
            "events",
            "undeclared",
            "limit",
            "cursor",
            "timeout_ms"),
        data("GET", "/v1/export", reads::export, "view", "features", "where"));
  }

  private static List<Route> inspectionRoutes(InspectionRoutes inspection) {
    return List.of(
        data(
            "GET",
            "/v1/explain/" + USER,
            inspection::explain,
            "user",
            "feature",
            "view",
            "key",
            "limit",
            "undeclared"),
        data("GET", "/v1/features", inspection::features, "brief"),
        data("GET", "/v1/activity", call -> inspection.activity()),
        data("GET", "/v1/pipelines", call -> inspection.pipelines()),
        new Route("GET", "/health", true, Set.of(), call -> inspection.health()));
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    long began = System.nanoTime();
    String path = Objects.requireNonNullElse(request.getHttpURI().getPath(), "");
    Optional<Route> route = routes.stream().filter(each -> each.matches(path)).findFirst();
    response
        .getHeaders()
        .put("Content-Security-Policy", POLICY)
        .put("X-Content-Type-Options", "nosniff")
        .put(HttpHeader.CACHE_CONTROL, "no-store");
    Reply reply;
    try {
      reply =
          answer(
              route.orElseThrow(
                  () ->
                      new HttpError(
                          HttpStatus.NOT_FOUND_404, "There is no such route. See /openapi.json.")),
              path,
              request,
              response);
    } catch (IOException | RuntimeException failure) {
      reply = errorReply(failure, response);
    }
    metrics.record(
        route.map(Route::path).orElse("other"),
        Math.max(response.getStatus(), HttpStatus.OK_200),
        System.nanoTime() - began);
    send(reply, response, done);
    return true;
  }

  private Reply answer(Route route, String path, Request request, Response response)
      throws IOException {
    if (!route.open()) {
      access.authorize(request);
    }
    if (!route.method().equals(request.getMethod().replace("HEAD", "GET"))) {
      response.getHeaders().put(HttpHeader.ALLOW, route.method());
      throw new HttpError(HttpStatus.METHOD_NOT_ALLOWED_405, "Use " + route.method() + " here.");
    }
    return route
        .action()
        .answer(new Call(request, path.substring(route.prefix().length()), route.parameters()));
  }

  private static Reply errorReply(Exception failure, Response response) {
    String message = failure.getMessage();
    if (failure instanceof HttpError error) {
      response.setStatus(error.status);
    } else if (failure instanceof UnavailableException) {
      response.setStatus(HttpStatus.SERVICE_UNAVAILABLE_503);
    } else if (failure instanceof UnreadableDataException) {
      response.setStatus(HttpStatus.INTERNAL_SERVER_ERROR_500);
    } else if (failure instanceof FootfallException) {
      response.setStatus(HttpStatus.BAD_REQUEST_400);
    } else {
      LOG.error("A request failed", failure);
      response.setStatus(HttpStatus.INTERNAL_SERVER_ERROR_500);
      message = "The server failed. Its log has the cause.";
    }
    if (response.getStatus() == HttpStatus.UNAUTHORIZED_401) {
      response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
    }
    return Reply.json(JsonNodeFactory.instance.objectNode().put("error", message));
  }

  private static void send(Reply reply, Response response, Callback done) {
    if (reply instanceof Reply.Buffered buffered) {
      response.getHeaders().put(HttpHeader.CONTENT_TYPE, buffered.type());
      Content.Sink.write(response, true, buffered.body(), done);
      return;
    }
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/x-ndjson");
    Writer out =
        new BufferedWriter(new OutputStreamWriter(Content.Sink.asOutputStream(response), UTF_8));
    try {
      ((Reply.Lines) reply).writeTo(out);
      // The writer is closed only after the complete body, so that the caller sees a failure as a
      // broken response.
      out.close();
      done.succeeded();
    } catch (IOException | FootfallException failure) {
      done.failed(failure);
    } catch (RuntimeException defect) {
      LOG.error("A request failed", defect);
      done.failed(defect);
    }
  }

  private static Route data(String method, String path, Action action, String... parameters) {
    return new Route(method, path, false, Set.of(parameters), action);
  }

  private static Route resource(String path, String name, String type) throws IOException {
    try (InputStream in = Objects.requireNonNull(Api.class.getResourceAsStream(name))) {
      Reply reply = new Reply.Buffered(type, new String(in.readAllBytes(), UTF_8));
      return new Route("GET", path, true, Set.of(), call -> reply);
    }
  }
}
