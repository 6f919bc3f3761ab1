/**
 * Owns the tests of the chart, the Compose file, the image and the archive, and the stand-ins for a container engine.
 * Calls the built distribution, outside programs, and the command's http and traffic packages.
 */
@NullMarked
package dev.baton.system.deploy;

import org.jspecify.annotations.NullMarked;
