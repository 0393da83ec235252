import { createApp, h } from "vue";
import { createRouter, createWebHashHistory, RouterView } from "vue-router";
import Recipes from "./Recipes.vue";

const routes = [
  { path: "/", component: Recipes },
  { path: "/recept/:id", component: () => import("./Recipe.vue"), props: true },
];
const router = createRouter({ history: createWebHashHistory(), routes });
createApp(() => h(RouterView)).use(router).mount("#app");
