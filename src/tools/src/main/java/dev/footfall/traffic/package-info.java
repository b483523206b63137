/** Made-up shop traffic for demos and benchmarks. The same arguments give the same bytes. */
@NullMarked
package dev.footfall.traffic;

import org.jspecify.annotations.NullMarked;
