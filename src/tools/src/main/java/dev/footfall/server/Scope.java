package dev.footfall.server;

/** What a route reveals, and so what a request's {@link Grant} must include. */
enum Scope {
  /** No stored data. The route needs no token, and one that is not accepted counts as none. */
  OPEN,

  /**
   * Any token will do. The route's action leaves out or refuses whatever the grant does not
   * include.
   */
  ANY_TOKEN,

  /** The rows of the view that {@link Call#view} returns. */
  VIEW,

  /** The outputs of the view that {@link Call#requestView} returns. */
  REQUEST_VIEW,
  /** Stored events, the index of them, or the rows of keyed tables. */
  EVENTS,

  VIEW_AND_EVENTS,

  /** Anything, so the token must have no limits. A route has this scope until it names another. */
  EVERYTHING
}
