package dev.footfall.server;

import java.io.IOException;
import java.util.Set;

/**
 * One HTTP endpoint.
 *
 * @param action must not block. It returns a {@link Reply.Deferred} for work that does.
 */
record Route(String method, String path, Scope scope, Set<String> parameters, Action action) {
  /** Ends a path whose last segment is a user id. */
  static final String USER = "{user}";

  /** Ends a path whose last segment is the name of a request view. */
  static final String VIEW = "{view}";

  interface Action {
    Reply answer(Call call) throws IOException;
  }

  /** Returns the route with a scope that lets in more tokens. */
  Route revealing(Scope only) {
    return new Route(method, path, only, parameters, action);
  }

  String prefix() {
    return path.replace(USER, "").replace(VIEW, "");
  }

  boolean matches(String requested) {
    return (path.endsWith(USER) || path.endsWith(VIEW))
        ? requested.startsWith(prefix()) && requested.indexOf('/', prefix().length()) < 0
        : requested.equals(path);
  }
}
