/**
 * The HTTP API and the web page, served by Jetty. The resource {@code openapi.json} documents the
 * API's routes.
 *
 * <p>Text that comes from events or requests is only ever sent inside JSON, and the page displays
 * it as text, never as markup.
 */
@NullMarked
package dev.footfall.server;

import org.jspecify.annotations.NullMarked;
