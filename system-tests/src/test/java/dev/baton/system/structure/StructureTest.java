package dev.baton.system.structure;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.baton.broker.BrokerNode;
import dev.baton.broker.log.PartitionLog;
import dev.baton.controller.ControllerNode;
import dev.baton.gateway.GatewayNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the source to the layout that the architecture page describes. */
class StructureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
            .importPackages("dev.baton");

    private static final Map<String, String> MODULES = Map.of(
            "protocol", "protocol",
            "support", "service-support",
            "broker", "broker-service",
            "controller", "controller-service",
            "gateway", "gateway",
            "cli", "cli");

    @Test
    void noServiceUsesAnotherAndTheCommandUsesNone() {
        var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String module : MODULES.keySet()) {
            layers = layers.layer(module).definedBy("dev.baton." + module + "..");
        }
        layers.whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("cli")
                .mayNotAccessAnyLayer()
                .whereLayer("support")
                .mayOnlyAccessLayers("protocol")
                .whereLayer("broker")
                .mayOnlyAccessLayers("protocol", "support")
                .whereLayer("controller")
                .mayOnlyAccessLayers("protocol", "support")
                .whereLayer("gateway")
                .mayOnlyAccessLayers("protocol", "support")
                .check(SOURCE);
    }

    @Test
    void packagesFormNoCycleAndAreNamedForWhatTheyDo() {
        slices().matching("dev.baton.(**)").should().beFreeOfCycles().check(SOURCE);
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..impl..", "..model..", "..dto..", "..service..")
                .check(SOURCE);
    }

    @Test
    void theCoresUseNoFrameworkThreadClockOrFile() {
        Set<JavaClass> cores = reachableFrom(BrokerNode.class, ControllerNode.class, GatewayNode.class);
        assertThat(cores).contains(SOURCE.get(PartitionLog.class));

        noClasses()
                .that(DescribedPredicate.describe("a node class uses, directly or not", cores::contains))
                .or(resideInAPackage("dev.baton.protocol.."))
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "org.springframework..",
                                "io.netty..",
                                "org.apache.ratis..",
                                "org.eclipse.jetty..",
                                "jakarta..",
                                "io.github.resilience4j..",
                                "java.nio.channels..")
                        .or(assignableTo(Thread.class))
                        .or(belongToAnyOf(
                                Executors.class,
                                CompletableFuture.class,
                                Clock.class,
                                Files.class,
                                Random.class,
                                SecureRandom.class,
                                ThreadLocalRandom.class)))
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(SOURCE);
    }

    /** A package's description must name each package of its own module that it calls, or say that it calls every one. */
    @Test
    void eachPackageCallsOnlyWhatItsDescriptionSays() throws IOException {
        SortedSet<String> undeclared = new TreeSet<>();
        Map<String, List<JavaClass>> packages =
                SOURCE.stream().collect(Collectors.groupingBy(JavaClass::getPackageName));
        for (var entry : packages.entrySet()) {
            String name = entry.getKey();
            String module = name.split("\\.", -1)[2];
            String description = Files.readString(
                    Path.of("..", MODULES.get(module), "src/main/java", name.replace('.', '/'), "package-info.java"));
            assertThat(description).as(name).contains("@NullMarked").containsPattern("\\b[Cc]alls?\\b");
            String calls = description.split("\\b[Cc]alls?\\b", 2)[1].split("\\*/", 2)[0].toLowerCase(Locale.ROOT);
            entry.getValue().stream()
                    .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                    .map(dependency -> dependency.getTargetClass().getPackageName())
                    .filter(target -> target.startsWith("dev.baton." + module + ".") && !target.equals(name))
                    .filter(target ->
                            !calls.contains("every") && !calls.contains(target.substring(target.lastIndexOf('.') + 1)))
                    .forEach(target -> undeclared.add(name + " calls " + target));
        }
        assertThat(undeclared).isEmpty();
    }

    private static Set<JavaClass> reachableFrom(Class<?>... roots) {
        Set<JavaClass> reached = new HashSet<>();
        Deque<JavaClass> todo = Stream.of(roots).map(SOURCE::get).collect(Collectors.toCollection(ArrayDeque::new));
        while (!todo.isEmpty()) {
            JavaClass type = todo.remove();
            if (type.getPackageName().startsWith("dev.baton") && reached.add(type)) {
                type.getDirectDependenciesFromSelf()
                        .forEach(dependency ->
                                todo.add(dependency.getTargetClass().getBaseComponentType()));
            }
        }
        return reached;
    }
}
