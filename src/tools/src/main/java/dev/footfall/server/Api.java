package dev.footfall.server;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * The Jetty handler for all routes. It finds a request's route, checks access, and starts an {@link
 * Exchange}.
 */
final class Api extends Handler.Abstract {
  private static final String POLICY =
      "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

  private final List<Route> routes;
  private final AccessControl access;
  private final Admission admission;
  private final RequestMetrics metrics;
  private final Duration timeout;

  /**
   * Creates the handler.
   *
   * @param timeout the time allowed to a request that gives no {@code timeout_ms}
   */
  Api(
      List<Route> routes,
      AccessControl access,
      Admission admission,
      RequestMetrics metrics,
      Duration timeout) {
    this.routes = routes;
    this.access = access;
    this.admission = admission;
    this.metrics = metrics;
    this.timeout = timeout;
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
    String label = route.map(Route::path).orElse("other");
    Exchange exchange =
        new Exchange(
            request,
            response,
            done,
            admission,
            route.map(Route::errors).orElse(Route.USUAL_ERRORS),
            status -> metrics.record(label, status, System.nanoTime() - began));
    if (route.isEmpty()) {
      exchange.fail(
          new HttpError(HttpStatus.NOT_FOUND_404, "There is no such route. See /openapi.json."));
      return true;
    }
    Call call;
    try {
      call = accept(route.get(), path, request, response);
    } catch (RuntimeException failure) {
      exchange.fail(failure);
      return true;
    }
    exchange.start(route.get(), call);
    return true;
  }

  private Call accept(Route route, String path, Request request, Response response) {
    Grant grant =
        route.scope() == Scope.OPEN
            ? access.grantOf(request).orElse(Grant.NOTHING)
            : access.authenticate(request);
    if (!route.method().equals(request.getMethod().replace("HEAD", "GET"))) {
      response.getHeaders().put(HttpHeader.ALLOW, route.method());
      throw new HttpError(HttpStatus.METHOD_NOT_ALLOWED_405, "Use " + route.method() + " here.");
    }
    Call call =
        new Call(
            request, path.substring(route.prefix().length()), route.parameters(), timeout, grant);
    grant.require(
        route.scope(),
        route.scope() == Scope.REQUEST_VIEW ? Optional.of(call.requestView()) : call.text("view"));
    return call;
  }
}
