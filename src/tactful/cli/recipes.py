from typing import Annotated

import typer


def recipes(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The recipe to print.")] = None,
) -> None:
    """List the built-in recipes, or print one to edit."""
    from tactful.recipes import built_in_recipes, load_recipe, recipe_text

    if name is not None:
        load_recipe(name)
        print(recipe_text(name), end="")
        return
    names = built_in_recipes()
    for known in names:
        print(f"{known:<{max(map(len, names))}}  {load_recipe(known).description}")
