/**
 * The HTTP API and the web page, served by Jetty. The resource {@code openapi.json} documents the
 * API's routes.
 *
 * <p>Work that blocks runs only with a place in a lane, and the server has a thread for every
 * place. Overload therefore ends in prompt refusals of one kind of request, and never in a lack of
 * threads.
 *
 * <p>Every route has a scope, which is checked against the token's grant before the route's action
 * runs. No response, message or log line holds a token.
 *
 * <p>Text that comes from events or requests is only ever sent inside JSON, and the page displays
 * it as text, never as markup.
 */
@NullMarked
package dev.footfall.server;

import org.jspecify.annotations.NullMarked;
