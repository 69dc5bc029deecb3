// mover.c's work in EnTT, in the way that the argument names. For each line that it reads, it
// answers with the median nanoseconds of 21 passes. It ends if a pass has not done the work.
#include <entt/entity/registry.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>
#include <vector>

namespace
{

constexpr size_t entity_count = 100000;

struct position {
    int32_t x, y;
};

struct velocity {
    int32_t x, y;
};

constexpr position start{1, 2};
constexpr velocity speed{3, 4};

struct scene {
    entt::registry registry;
    std::vector<entt::entity> entities = std::vector<entt::entity>(entity_count);
    int32_t moves = 0;
};

constexpr auto step = [](position &at, const velocity &by) {
    at.x += by.x;
    at.y += by.y;
};

void populate(scene &s)
{
    s.registry.create(s.entities.begin(), s.entities.end());
    s.registry.insert(s.entities.begin(), s.entities.end(), start);
    s.registry.insert(s.entities.begin(), s.entities.end(), speed);
}

void move_by_view(scene &s)
{
    s.registry.view<position, const velocity>().each(step);
    s.moves++;
}

void move_by_group(scene &s)
{
    s.registry.group<position, velocity>().each(step);
    s.moves++;
}

// The group keeps both pools in one order, so their pages can be walked as plain arrays.
void move_by_pages(scene &s)
{
    constexpr size_t page_size = entt::component_traits<position>::page_size;
    for (size_t first = 0; first < entity_count; first += page_size) {
        position *__restrict at = s.registry.storage<position>().raw()[first / page_size];
        const velocity *__restrict by = s.registry.storage<velocity>().raw()[first / page_size];
        for (size_t i = 0; i < std::min(page_size, entity_count - first); i++)
            step(at[i], by[i]);
    }
    s.moves++;
}

void destroy_and_populate(scene &s)
{
    s.registry.destroy(s.entities.begin(), s.entities.end());
    populate(s);
}

void clear_and_populate(scene &s)
{
    s.registry.clear();
    populate(s);
}

struct way {
    std::string_view name;
    bool has_group;
    void (*pass)(scene &s);
};

constexpr way ways[] = {
    {"view", false, move_by_view},
    {"group", true, move_by_group},
    {"pages", true, move_by_pages},
    {"destroy", false, destroy_and_populate},
    {"clear", false, clear_and_populate},
    {"grouped destroy", true, destroy_and_populate},
    {"grouped clear", true, clear_and_populate},
};

bool is_right(scene &s)
{
    return s.registry.storage<position>().size() == entity_count &&
           std::all_of(s.entities.begin(), s.entities.end(), [&](entt::entity entity) {
               const position &at = s.registry.get<position>(entity);
               return at.x == start.x + s.moves * speed.x && at.y == start.y + s.moves * speed.y;
           });
}

int serve(const way &chosen)
{
    using clock = std::chrono::steady_clock;
    scene s;
    if (chosen.has_group)
        s.registry.group<position, velocity>();
    populate(s);
    while (std::getchar() != EOF) {
        std::array<std::chrono::duration<double, std::nano>, 21> times{};
        for (auto &time : times) {
            const auto begin = clock::now();
            chosen.pass(s);
            time = clock::now() - begin;
        }
        if (!is_right(s))
            return 1;
        std::sort(times.begin(), times.end());
        std::printf("%.0f\n", times[times.size() / 2].count());
        std::fflush(stdout);
    }
    return 0;
}

} // namespace

int main(int argc, char **argv)
{
    for (const way &each : ways)
        if (argc == 2 && each.name == argv[1])
            return serve(each);
    return 2;
}
