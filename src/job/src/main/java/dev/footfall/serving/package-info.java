/**
 * Answers requests to request views from the rows in HBase. The HTTP server and the command line
 * share it. It follows the stored pipelines, so an upgrade needs no restart.
 */
@NullMarked
package dev.footfall.serving;

import org.jspecify.annotations.NullMarked;
