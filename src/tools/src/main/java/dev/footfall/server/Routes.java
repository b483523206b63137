package dev.footfall.server;

import static dev.footfall.server.Route.USER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.feast.FeastViews;
import dev.footfall.server.Route.Action;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** Lists the server's routes, each with its parameters, its scope and the lane that it works in. */
final class Routes {
  /** The page's JavaScript modules. Only these are served, so no request's path names a file. */
  private static final List<String> SCRIPTS =
      List.of(
          "access",
          "activity",
          "address",
          "api",
          "candidates",
          "catalogue",
          "chart",
          "elements",
          "events",
          "explanation",
          "feed",
          "main",
          "pipelines",
          "profile",
          "ranking",
          "request",
          "search",
          "stats",
          "text",
          "token");

  private Routes() {}

  static List<Route> all(
      ReadRoutes reads,
      RequestRoutes requests,
      FeastViews feast,
      InspectionRoutes inspection,
      RequestMetrics metrics)
      throws IOException {
    List<Route> routes = new ArrayList<>(profileRoutes(reads));
    routes.addAll(eventRoutes(reads));
    routes.addAll(keyedRoutes(reads));
    routes.addAll(requestRoutes(requests));
    routes.add(
        data("POST", FeastRoute.PATH, new FeastRoute(feast, requests)::admit, "timeout_ms")
            .revealing(Scope.ANY_TOKEN)
            .failingAs(FeastRoute::error));
    routes.addAll(inspectionRoutes(inspection));
    routes.add(
        data("GET", "/metrics", call -> metrics.scrape(inspection.gauges(call)))
            .revealing(Scope.ANY_TOKEN));
    OpenApi api = new OpenApi(read("openapi.json"));
    routes.add(
        data("GET", "/openapi.json", call -> api.with(requests.views(call))).revealing(Scope.OPEN));
    routes.add(resource("/", "index.html", "text/html;charset=utf-8"));
    routes.add(resource("/page.css", "page.css", "text/css;charset=utf-8"));
    for (String module : SCRIPTS) {
      String file = "page/" + module + ".js";
      routes.add(resource("/" + file, file, "text/javascript;charset=utf-8"));
    }
    return routes;
  }

  private static List<Route> profileRoutes(ReadRoutes reads) {
    return List.of(
        data(
                "GET",
                "/v1/profiles/" + USER,
                inLane(Demand.SMALL, reads::profile),
                "user",
                "view",
                "features",
                "key",
                "status",
                "timeout_ms")
            .revealing(Scope.VIEW),
        data(
                "GET",
                "/v1/rows/" + USER,
                inLane(ReadRoutes::pageDemand, reads::rows),
                "user",
                "view",
                "features",
                "key",
                "status",
                "limit",
                "cursor",
                "types",
                "timeout_ms")
            .revealing(Scope.VIEW),
        data(
                "POST",
                "/v1/profiles",
                inLane(call -> Demand.ofBatch(call.bytes()), reads::batch),
                "view",
                "features",
                "status",
                "types",
                "timeout_ms")
            .revealing(Scope.VIEW),
        data("GET", "/v1/export", inLane(Demand.EXPORT, reads::export), "view", "features", "where")
            .revealing(Scope.VIEW));
  }

  private static List<Route> eventRoutes(ReadRoutes reads) {
    return List.of(
        data(
                "GET",
                "/v1/events/" + USER,
                inLane(ReadRoutes::pageDemand, reads::events),
                "user",
                "from",
                "to",
                "type",
                "table",
                "undeclared",
                "limit",
                "cursor",
                "types",
                "timeout_ms")
            .revealing(Scope.EVENTS),
        data(
                "GET",
                "/v1/users",
                inLane(ReadRoutes::usersDemand, reads::users),
                "type",
                "from",
                "to",
                "events",
                "undeclared",
                "limit",
                "cursor",
                "timeout_ms")
            .revealing(Scope.EVENTS));
  }

  /** A keyed table's rows are raw records, as events are, so they need the same grant. */
  private static List<Route> keyedRoutes(ReadRoutes reads) {
    return List.of(
        data(
                "GET",
                "/v1/keyed-row",
                inLane(Demand.SMALL, reads::keyedRow),
                "table",
                "key",
                "timeout_ms")
            .revealing(Scope.EVENTS),
        data(
                "POST",
                "/v1/keyed-rows",
                inLane(call -> Demand.ofBatch(call.bytes()), reads::keyedRows),
                "table",
                "types",
                "timeout_ms")
            .revealing(Scope.EVENTS));
  }

  private static List<Route> requestRoutes(RequestRoutes requests) {
    return List.of(
        data(
                "POST",
                RequestRoutes.PREFIX + Route.VIEW,
                inLane(requests::demand, requests::answer),
                "ignore_unknown",
                "types",
                "timeout_ms")
            .revealing(Scope.REQUEST_VIEW),
        data("GET", "/v1/requests", inLane(Demand.STATUS, requests::describe))
            .revealing(Scope.ANY_TOKEN));
  }

  private static List<Route> inspectionRoutes(InspectionRoutes inspection) {
    return List.of(
        data(
                "GET",
                "/v1/explain/" + USER,
                inLane(Demand.EXPLANATION, inspection::explain),
                "user",
                "feature",
                "view",
                "key",
                "limit",
                "undeclared")
            .revealing(Scope.VIEW_AND_EVENTS),
        data("GET", "/v1/features", inLane(Demand.STATUS, inspection::features), "brief")
            .revealing(Scope.ANY_TOKEN),
        data("GET", "/v1/activity", inLane(Demand.STATUS, call -> inspection.activity()))
            .revealing(Scope.EVENTS),
        data("GET", "/v1/stats", inLane(Demand.STATUS, inspection::stats), "view")
            .revealing(Scope.ANY_TOKEN),
        data("GET", "/v1/pipelines", inLane(Demand.STATUS, inspection::pipelines))
            .revealing(Scope.ANY_TOKEN),
        new Route(
            "GET",
            "/health",
            Scope.OPEN,
            Set.of(),
            inLane(Demand.HEALTH, call -> inspection.health())));
  }

  private static Action inLane(Demand demand, Action work) {
    return inLane(call -> demand, work);
  }

  private static Action inLane(Function<Call, Demand> demand, Action work) {
    return call -> new Reply.Deferred(demand.apply(call), work);
  }

  /** Returns a route that refuses every token with limits, until it is given a narrower scope. */
  static Route data(String method, String path, Action action, String... parameters) {
    return new Route(method, path, Scope.EVERYTHING, Set.of(parameters), action);
  }

  private static Route resource(String path, String name, String type) throws IOException {
    Reply reply = new Reply.Buffered(type, read(name));
    return new Route("GET", path, Scope.OPEN, Set.of(), call -> reply);
  }

  static String read(String resource) throws IOException {
    try (InputStream in = Objects.requireNonNull(Routes.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
