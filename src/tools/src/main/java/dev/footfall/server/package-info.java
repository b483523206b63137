/**
 * The HTTP API and the page, on Jetty. Its routes are those of openapi.json among the resources.
 * Users' text leaves only inside JSON, and the page shows it only as text.
 */
@NullMarked
package dev.footfall.server;

import org.jspecify.annotations.NullMarked;
